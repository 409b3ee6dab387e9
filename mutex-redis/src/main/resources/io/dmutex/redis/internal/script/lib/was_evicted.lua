-- For an attempt that is not among a lock's holders: tells whether an eviction has taken its hold.
return function(keys, attempt, holder)
  local keyless = holder == FOREIGN and redis.call('EXISTS', keys.lock) == 0
  if not (keyless or holder == SEVERAL and require('holder_set').misses_evicted(keys)) then
    return false
  end
  local deadline = redis.call('ZSCORE', STATE, require('record_name')(keys, attempt))
  if attempt.limit == 1 then
    return keyless and deadline == redis.call('ZSCORE', STATE, keys.lock)
  end
  return tonumber(deadline or 0) > require('clock').now
end
