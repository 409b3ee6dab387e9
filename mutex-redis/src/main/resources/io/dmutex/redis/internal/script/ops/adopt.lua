-- Spreads a Redlock hold that a majority has just confirmed to a server that was slow or has
-- restarted. It takes away another's vote, but answers GONE to another's hold.
return function(keys, entry, token)
  require 'restart_wait'
  local holder, holder_token, client = require('holder')(keys)
  if holder and holder ~= string.match(entry, '^dmutex1 ([^ ]+)') then
    if holder == FOREIGN or tonumber(holder_token) > 0 then
      return 'GONE'
    end
    require('hint')(keys, holder, client)
  end
  require('dequeue')(keys, entry)
  return require('write_seal')(keys, entry, tonumber(token))
end
