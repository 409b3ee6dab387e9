-- Gives a lock that is free, or has SEVERAL holders, to as many of its first waiters as it has room
-- for. Returns what lib/holder.lua would for the caller, and whether nobody is left waiting. While
-- dead waiters hide the first, a free lock is FOREIGN, as if other software had it.
-- `last_token` is that of an exclusive hold that has just ended, if one has.
--
-- A hold lasts until the waiter's own deadline. So the waiter knows a safe bound for it without
-- asking, and dead waiters all expire together. A caller that is granted the lock needs no hint.
local function grant_to(keys, waiter, ticket, deadline, is_caller, last_token)
  local token = require('next_token')(ticket, waiter.limit == 1 and last_token)
  local left = require('digits')(deadline - require('clock').now)
  local holder = require('grant')(keys, waiter, token, left)
  require('dequeue')(keys, waiter.entry)
  if not is_caller then
    -- A waiter that may not have heard of a new token floor must come and ask.
    require('hint')(keys, waiter, not require('restart_wait').floor_is_new and token, ticket)
  end
  return holder
end

return function(keys, holder, caller, last_token)
  local own, has_granted
  repeat
    local entry, ticket, deadline = require('first_waiter')(keys)
    if entry == nil then
      return holder, own, true
    elseif not entry or has_granted and require('budget').left == 0 then
      require('wake_first_waiter')(keys)
      return holder or FOREIGN, own
    end

    local waiter = require('read_entry')(entry)
    if require('restart_wait').left > 0 then
      if not caller then
        require('hint')(keys, waiter) -- There may be room now, so it must learn when the wait ends.
      end
      return holder, own
    elseif holder and not require('holder_set').has_room(keys, waiter.limit) then
      -- It may have only just become the first, and a hold may run out before its next heartbeat.
      if (has_granted or not caller) and require('holder_set').until_next_end(keys) < LEASE / 2 then
        require('hint')(keys, waiter)
      end
      return holder, own
    elseif has_granted then
      require('budget').left = require('budget').left - 1
    end
    holder = grant_to(keys, waiter, ticket, deadline, entry == caller, last_token)
    has_granted = true
    own = entry == caller and waiter or own
  until holder ~= SEVERAL
  return holder, own
end
