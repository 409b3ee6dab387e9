-- Redlock's first step: asks for this server's vote, which is stored like a hold with a negative
-- token. Only a sealed value excludes anyone, so a vote may be given up or taken away.
--
-- Waiters bring their own ticket, the same for every server; an attempt that does not wait brings
-- 0. A vote goes to the earliest, and its owner gives it up to an earlier one, so a split vote
-- always resolves. It answers like ops/wait.lua or ops/try.lua.
return function(keys, entry, ticket_text)
  local id, ticket = string.match(entry, '^dmutex1 ([^ ]+)'), tonumber(ticket_text)
  if ticket == 0 then
    local status, token = require('try')(keys, entry)
    return status, token and math.abs(token)
  end

  local owner, vote = require('holder')(keys)
  if owner == id and tonumber(vote) < 0 then
    require('enqueue')(keys, entry, ticket)
    if require('first_waiter')(keys) == entry then
      require('dequeue')(keys, entry)
    else
      redis.call('DEL', keys.lock)
    end
  end

  local holder, token, client = require('take')(keys, entry, id)
  if holder == id then
    return 'GRANTED', math.abs(token)
  end
  local status, _, ask_again = require('place')(keys, entry, ticket, holder)
  if ask_again and client and token < 0 then
    -- The caller is first in the queue, so the vote's owner may have to give way.
    require('hint')(keys, holder, client)
  end
  return status, ticket, ask_again
end
