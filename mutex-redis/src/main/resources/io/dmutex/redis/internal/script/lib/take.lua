-- Like lib/settle.lua, but a lock that nobody wants goes to the caller. So it returns nil only
-- during a restart wait.
return function(keys, entry, id)
  local paused = require('restart_wait').left > 0
  if redis.call('EXISTS', keys.lock, keys.queue) > 0 or require('evicted')(keys) then
    local holder, token, client = require('settle')(keys, entry, id)
    if holder then
      return holder, token, client
    end
  end
  if not paused then
    local token = require('draw')() * (IS_REDLOCK and -1 or 1)
    return require('grant')(keys, entry, token, LEASE), token
  end
end
