-- A full server evicts keys that expire. So the state key, which does not, has a record of each
-- hold: KEY\255ID[FORM], scored by the deadline of its lease. The member KEY has a time by which
-- all of the lock's leases have run out.
local record_name = require 'record_name'
local last_deadline, text

return function(keys, hold)
  if hold.deadline ~= last_deadline then
    last_deadline, text = hold.deadline, require('digits')(hold.deadline)
  end
  local of_all = hold.limit == 1 and text or require('last_lease_end')(keys, hold.deadline)
  redis.call('ZADD', STATE, of_all, keys.lock, text, record_name(keys, hold))
end
