-- Gives a hold a whole lease, and its minimum if it has none yet. Tells whether it needs a record.
return function(keys, hold, minimum)
  if hold.deadline == 0 then
    return false -- The request was overtaken by the hold's release.
  end
  local now = require('clock').now
  hold.deadline = now + LEASE
  hold.min_end = hold.min_end or minimum and hold.token > 0 and now + minimum
  if hold.limit == 1 and not hold.min_end then
    redis.call('PEXPIRE', keys.lock, LEASE)
  else
    require('save')(keys, hold)
  end
  return hold.token > 0
end
