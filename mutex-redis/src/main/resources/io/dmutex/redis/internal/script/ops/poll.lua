-- A waiter's heartbeat. It answers like ops/wait.lua, but GONE for a waiter that is not queued.
return function(keys, entry)
  require 'restart_wait'
  local id = string.match(entry, '^dmutex1 ([^ ]+)')
  local holder, token = require('settle')(keys, entry, id)
  if holder == id then
    return 'GRANTED', token
  end
  local ticket = tonumber(redis.call('ZSCORE', keys.queue, entry))
  if not ticket then
    return 'GONE'
  end
  return require('place')(keys, entry, ticket, holder)
end
