-- Spreads a Redlock hold that a majority has just confirmed to a server that was slow or has
-- restarted. It takes away the votes that are in its way, but answers GONE if a hold is.
return function(keys, entry, token, minimum)
  require 'restart_wait'
  local attempt = require('read_entry')(entry)
  local holder, own = require('holder')(keys, attempt.id)
  if holder and not own and not (holder == SEVERAL and attempt.limit > 1) then
    if not require('only_votes')(keys, holder) then
      return 'GONE'
    end
    require('hint_voters')(keys, holder)
  end
  require('dequeue')(keys, entry)
  return require('write_seal')(keys, attempt, holder, own, tonumber(token), minimum)
end
