-- Breaks a hold, and ends its minimum. The hold stays until its holder has been told and leaves, or
-- its lease runs out. Answers DONE, or GONE if that hold does not have the lock.
return function(keys, id)
  require 'primary'
  local _, hold = require('holder')(keys, id)
  if not hold then
    return 'GONE'
  elseif hold.min_end and hold.deadline < require('clock').now then
    require('free')(keys, hold)
  elseif not hold.broken then
    local had_minimum = hold.min_end
    -- This comes first, since a full server refuses a SET only as a script's first write.
    redis.call('ZREM', STATE, require('record_name')(keys, hold))
    hold.broken, hold.min_end = true, nil
    require('save')(keys, hold)
    if had_minimum then
      require('trim_record')(keys)
      require('wake_first_waiter')(keys)
    end
  end
  require('hint')(keys, hold)
  return 'DONE'
end
