-- For a lock that has a key, returns a time by which all its leases have run out: those that
-- lib/record.lua has recorded, and one with that deadline.
return function(keys, deadline)
  local recorded = tonumber(redis.call('ZSCORE', STATE, keys.lock) or 0)
  -- A record that outlived the key would pass for an eviction.
  local expiry = require('clock').now + redis.call('PTTL', keys.lock)
  return require('digits')(math.min(expiry, math.max(recorded, deadline)))
end
