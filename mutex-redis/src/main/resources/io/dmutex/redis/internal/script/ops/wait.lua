-- Takes a lock as ops/try.lua does, or else queues for it and answers as lib/place.lua does.
return function(keys, entry, _, minimum)
  local holder, own = require('take')(keys, require('read_entry')(entry), minimum)
  if own then
    return own.broken and 'BROKEN' or 'GRANTED', own.token
  end
  local ticket = tonumber(redis.call('ZSCORE', keys.queue, entry)) or require('draw')()
  return require('place')(keys, entry, ticket, holder)
end
