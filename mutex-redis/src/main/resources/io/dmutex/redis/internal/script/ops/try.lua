-- Takes a lock that has room, and that nobody waits for. Answers GRANTED with the token, BUSY or
-- PAUSED; or BROKEN if an earlier run's grant has been.
return function(keys, entry, _, minimum)
  local holder, own = require('take')(keys, require('read_entry')(entry), minimum)
  if own then
    return own.broken and 'BROKEN' or 'GRANTED', own.token
  end
  -- A write that changes nothing makes a replica refuse: its copy may be out of date.
  redis.call('ZREM', keys.queue, entry)
  return holder and 'BUSY' or 'PAUSED'
end
