-- Returns the holder's id, token and client, as lib/holder.lua does. But a lock that has expired
-- goes to its first waiter, and one that the caller has gets a whole lease.
return function(keys, entry, id)
  local holder, token, client = require('holder')(keys)
  if not holder then
    holder, token = require('hand_over')(keys, entry)
  end
  if holder == id then
    redis.call('PEXPIRE', keys.lock, LEASE)
    if tonumber(token) > 0 then
      require('record')(keys, id, LEASE)
    end
  end
  return holder, tonumber(token), client
end
