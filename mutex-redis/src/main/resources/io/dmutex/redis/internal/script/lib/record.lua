-- A full server evicts keys that expire. So the state key, which does not, has a record of each
-- hold: the members KEY and KEY\255ID, both scored by the hold's deadline.
local last_millis, deadline

return function(keys, id, millis)
  if millis ~= last_millis then
    last_millis, deadline = millis, require('digits')(require('clock').now + millis)
  end
  redis.call('ZADD', STATE, deadline, keys.lock, deadline, keys.lock .. '\255' .. id)
end
