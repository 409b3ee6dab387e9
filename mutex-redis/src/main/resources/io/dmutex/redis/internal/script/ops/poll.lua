-- A waiter's heartbeat. It answers like ops/wait.lua, but GONE for a waiter that is not queued.
return function(keys, entry, _, minimum)
  require 'restart_wait'
  local holder, own = require('settle')(keys, require('read_entry')(entry), minimum)
  if own then
    return own.broken and 'BROKEN' or 'GRANTED', own.token
  end
  local ticket = tonumber(redis.call('ZSCORE', keys.queue, entry))
  if not ticket then
    return 'GONE'
  end
  return require('place')(keys, entry, ticket, holder)
end
