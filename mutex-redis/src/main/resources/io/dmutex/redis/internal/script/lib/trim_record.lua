-- Brings a lock's record (lib/record.lua) up to date after its key's expiry has been shortened.
return function(keys)
  redis.call('ZADD', STATE, 'XX', require('last_lease_end')(keys, 0), keys.lock)
end
