-- Ends a hold, and lets in those who waited for that.
return function(keys, hold)
  local holder = require('remove')(keys, hold)
  local has_queue = redis.call('EXISTS', keys.queue) == 1
  if has_queue then
    holder = require('hand_over')(keys, holder)
  end
  if holder then
    return
  end
  if has_queue then
    -- In a restart wait, the first waiter must learn when that ends.
    require('wake_first_waiter')(keys)
  end
  if SPRING_CHANNEL ~= '' then
    -- Spring Integration listens on one or the other, depending on its version.
    redis.pcall('PUBLISH', SPRING_CHANNEL, keys.lock)
    redis.pcall('PUBLISH', SPRING_CHANNEL .. ':' .. keys.lock, keys.lock)
  end
end
