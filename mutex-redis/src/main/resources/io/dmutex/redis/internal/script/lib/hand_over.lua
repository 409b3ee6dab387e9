-- Gives a free lock to its first waiter, and returns the new holder's id and token; or nil.
-- While dead waiters hide the first, it returns FOREIGN, as if other software had the lock.
--
-- The hold lasts until the waiter's own deadline. So the waiter knows a safe bound for it without
-- asking, and dead waiters all expire together. A caller that is granted the lock needs no hint.
return function(keys, caller)
  local entry, ticket, deadline = require('first_waiter')(keys)
  if entry == false then
    require('wake_first_waiter')(keys)
    return FOREIGN
  elseif not entry or require('restart_wait').left > 0 then
    return nil
  end
  local token = require('draw')() * (IS_REDLOCK and -1 or 1)
  local left = require('digits')(deadline - require('clock').now)
  local id = require('grant')(keys, entry, token, left)
  require('dequeue')(keys, entry)
  if entry ~= caller then
    -- A waiter that may not have heard of a new token floor must come and ask.
    local announced = not require('restart_wait').floor_is_new and token
    local client = string.match(entry, '^dmutex1 [^ ]+ ([^ ]+)')
    require('hint')(keys, id, client, announced, ticket)
  end
  return id, token
end
