-- Like lib/settle.lua, but grants the lock to a caller that has nobody in its way. So it returns
-- nil only during a restart wait.
return function(keys, caller, minimum)
  local paused = require('restart_wait').left > 0
  if redis.call('EXISTS', keys.lock, keys.queue) > 0 or require('evicted')(keys) then
    local holder, own = require('settle')(keys, caller, minimum)
    if holder then
      return holder, own
    end
  end
  if not paused then
    local token = require('draw')() * (IS_REDLOCK and -1 or 1)
    return require('grant')(keys, caller, token, LEASE, minimum)
  end
end
