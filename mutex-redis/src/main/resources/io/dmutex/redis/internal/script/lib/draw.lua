-- Draws a fencing token, or a waiter's ticket. It is above the counter and above the time in
-- microseconds, so tokens keep rising when the counter is lost.
--
-- Given a token from elsewhere, it draws none, but makes every later one larger.
local drawn, reserved

return function(from_elsewhere)
  if from_elsewhere or not drawn or drawn == reserved then
    local last = tonumber(redis.call('GET', COUNTER) or 0)
    if from_elsewhere then
      if from_elsewhere > last then
        redis.call('SET', COUNTER, require('digits')(from_elsewhere))
      end
      drawn = nil
      return
    end
    -- One write reserves a few for each operation. They count only once it has succeeded.
    local start = math.max(last, require('clock').micros)
    redis.call('SET', COUNTER, require('digits')(start + #ARGV - 8))
    drawn, reserved = start, start + #ARGV - 8
  end
  drawn = drawn + 1
  return drawn
end
