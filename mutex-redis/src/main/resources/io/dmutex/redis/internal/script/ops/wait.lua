-- Takes a lock, or queues for it. Answers GRANTED with the token, or as lib/place.lua does.
return function(keys, entry)
  local id = string.match(entry, '^dmutex1 ([^ ]+)')
  local holder, token = require('take')(keys, entry, id)
  if holder == id then
    return 'GRANTED', token
  end
  local ticket = tonumber(redis.call('ZSCORE', keys.queue, entry)) or require('draw')()
  return require('place')(keys, entry, ticket, holder)
end
