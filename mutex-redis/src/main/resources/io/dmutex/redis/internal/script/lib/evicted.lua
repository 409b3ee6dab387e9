-- For a lock without a key: if its record (lib/record.lua) shows that holds may have been evicted,
-- returns by when they have run out. On a server that has evicted nothing, someone has deleted the
-- key on purpose.
return function(keys)
  local deadline = redis.call('ZSCORE', STATE, keys.lock)
  return deadline and tonumber(deadline) > require('clock').now
    and require('server').may_have_evicted() and tonumber(deadline)
end
