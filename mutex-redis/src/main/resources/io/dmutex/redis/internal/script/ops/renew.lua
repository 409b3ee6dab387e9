-- A holder's heartbeat. Answers DONE, BROKEN or GONE.
--
-- It names only the lock's key and can do without the state key, so that the migration of a
-- cluster's slot cannot hold it up.
return function(keys, id, token)
  require 'primary'
  local holder, holder_token = require('holder')(keys)
  if holder ~= id or holder_token ~= token then
    return holder == id .. '!' and 'BROKEN' or 'GONE'
  end
  redis.call('PEXPIRE', keys.lock, LEASE)
  pcall(require 'record', keys, id, LEASE)
  pcall(require, 'restart_wait')
  return 'DONE'
end
