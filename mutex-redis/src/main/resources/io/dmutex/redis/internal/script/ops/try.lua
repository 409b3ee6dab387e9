-- Takes a lock that nobody holds or wants. Answers GRANTED with the token, BUSY or PAUSED.
return function(keys, entry)
  local id = string.match(entry, '^dmutex1 ([^ ]+)')
  local holder, token = require('take')(keys, entry, id)
  if holder == id then
    return 'GRANTED', token
  end
  -- A write that changes nothing makes a replica refuse: its copy may be out of date.
  redis.call('ZREM', keys.queue, entry)
  return holder and 'BUSY' or 'PAUSED'
end
