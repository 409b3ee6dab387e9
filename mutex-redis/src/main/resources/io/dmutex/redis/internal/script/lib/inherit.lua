-- Makes `heir` the holder if the lock has an exclusive hold of the same client's with a lower token:
-- that client has passed the lock on, perhaps several times. Tells whether it did. `holder` is from
-- lib/holder.lua, and `is_next` says that no other place lay between the two.
local MAX_PLACES = '1024' -- One client has no more on one name.

return function(keys, heir, token, holder, is_next)
  if type(holder) ~= 'table' or holder.token < 0 or holder.token >= token or holder.min_end
    or require('client_of')(holder) ~= require('client_of')(heir) then
    return false
  end
  require('remove')(keys, holder)
  require('grant')(keys, heir, token, LEASE)
  local places = is_next and { heir.entry } or redis.call(
    'ZRANGEBYSCORE', keys.queue, '-inf', require('digits')(token), 'LIMIT', '0', MAX_PLACES)
  for _, entry in ipairs(places) do
    require('dequeue')(keys, entry)
  end
  return true
end
