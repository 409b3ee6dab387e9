-- Ends a hold, and lets in those who waited for that.
return function(keys, hold)
  local holder = require('remove')(keys, hold)
  if redis.call('EXISTS', keys.queue) == 1 then
    holder = require('hand_over')(keys, holder, nil, hold.limit == 1 and hold.token)
  end
  if not holder and SPRING_CHANNEL ~= '' then
    -- Spring Integration listens on one or the other, depending on its version.
    redis.pcall('PUBLISH', SPRING_CHANNEL, keys.lock)
    redis.pcall('PUBLISH', SPRING_CHANNEL .. ':' .. keys.lock, keys.lock)
  end
end
