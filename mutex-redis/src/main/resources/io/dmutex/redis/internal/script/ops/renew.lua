-- A holder's heartbeat. Answers DONE, BROKEN or GONE.
--
-- It names only the lock's key and can do without the state key, so that the migration of a
-- cluster's slot cannot hold it up.
return function(keys, id, token, minimum)
  require 'primary'
  local _, own = require('holder')(keys, id)
  if own and own.broken then
    return 'BROKEN'
  elseif not own or own.token ~= tonumber(token) then
    return 'GONE'
  end
  if require('extend')(keys, own, minimum) then
    pcall(require 'record', keys, own)
  end
  pcall(require, 'restart_wait')
  return 'DONE'
end
