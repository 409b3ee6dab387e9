-- For a lock without a key: tells by its record (lib/record.lua) whether a hold may have been
-- evicted, and given an id, whether it is that hold. On a server that has evicted nothing, someone
-- has deleted the key on purpose.
return function(keys, id)
  local deadline = redis.call('ZSCORE', STATE, keys.lock)
  return deadline and tonumber(deadline) > require('clock').now
    and require('server').may_have_evicted()
    and (not id or deadline == redis.call('ZSCORE', STATE, keys.lock .. '\255' .. id))
end
