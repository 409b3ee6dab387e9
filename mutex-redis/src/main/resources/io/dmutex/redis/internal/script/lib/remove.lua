-- Removes a hold with its record. Returns SEVERAL if the lock has other holders.
return function(keys, hold)
  -- First the record, which may be out of reach while a cluster's slot moves.
  local record = require('record_name')(keys, hold)
  if hold.limit == 1 then
    redis.call('ZREM', STATE, keys.lock, record)
    redis.call('DEL', keys.lock)
    return nil
  end
  redis.call('ZREM', STATE, record)
  if require('holder_set').remove(keys, hold) then
    require('trim_record')(keys)
    return SEVERAL
  end
  redis.call('ZREM', STATE, keys.lock)
end
