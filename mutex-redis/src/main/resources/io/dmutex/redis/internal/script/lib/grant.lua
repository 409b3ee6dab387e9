-- Makes an attempt a holder, for so many milliseconds, of a lock that has no key or has room. A
-- negative token is a Redlock vote, which is no hold.
local clock, write_value = require 'clock', require 'write_value'

return function(keys, hold, token, millis, minimum)
  hold.token, hold.since, hold.deadline = token, hold.since or clock.now_text, clock.now + millis
  if minimum and token > 0 then
    hold.min_end = clock.now + minimum
    millis = require('digits')(math.max(millis, minimum))
  end
  if hold.limit == 1 then
    redis.call('SET', keys.lock, write_value(hold), 'NX', 'PX', millis)
  else
    require('holder_set').save(keys, hold)
  end
  if token > 0 then
    require('record')(keys, hold)
  end
  return hold.limit == 1 and hold or SEVERAL, hold
end
