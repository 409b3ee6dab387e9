-- Redlock's first step: asks for this server's vote, which is stored like a hold with a negative
-- token. Only a sealed value excludes anyone, so a vote may be given up or taken away.
--
-- Waiters bring their own ticket, the same for every server; an attempt that does not wait brings
-- 0. A vote goes to the earliest, and its owner gives it up to an earlier one, so a split vote
-- always resolves. It answers like ops/wait.lua or ops/try.lua. But if only votes make the lock
-- BUSY, it adds after how many milliseconds to ask again. And in place of the ticket, QUEUED has a
-- number between those of earlier and of later votes, by which the caller knows a late hint.
local CONTESTED_POLL_MILLIS = 10

return function(keys, entry, ticket_text)
  local ticket = tonumber(ticket_text)
  if ticket == 0 then
    local status, token = require('try')(keys, entry)
    local holder = status == 'BUSY' and require('holder')(keys)
    local contested = holder and require('only_votes')(keys, holder)
    return status, token and math.abs(token), contested and CONTESTED_POLL_MILLIS
  end

  local caller = require('read_entry')(entry)
  local _, vote = require('holder')(keys, caller.id)
  if vote and vote.token < 0 and not vote.broken then
    require('enqueue')(keys, entry, ticket)
    if require('first_waiter')(keys) == entry then
      require('dequeue')(keys, entry)
    else
      require('remove')(keys, vote)
    end
  elseif not vote and caller.limit > 1 then
    -- Its ticket may put it ahead of a writer that waits for other readers.
    require('enqueue')(keys, entry, ticket)
  end

  local holder, own = require('take')(keys, caller)
  if own then
    return own.broken and 'BROKEN' or 'GRANTED', math.abs(own.token)
  end
  local status, _, ask_again = require('place')(keys, entry, ticket, holder)
  if ask_again then
    -- The caller is first in the queue, so those who have the vote may have to give way.
    require('hint_voters')(keys, holder, ticket)
  end
  -- In a restart wait, a drawn number would pass for a grant; see lib/awaits_holders.lua.
  return status, require('restart_wait').left == 0 and require('draw')(), ask_again
end
