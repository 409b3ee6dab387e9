-- Puts back a hold that a renewal did not find, if nobody can have had the lock since. It answers
-- like ops/renew.lua.
local function may_restore(keys, id, token)
  if redis.call('EXISTS', keys.lock) == 0 then
    return require('evicted')(keys, id) or require('awaits_holders')()
  end
  -- The key may have an earlier holder, from an old snapshot or a replica that lagged.
  local holder, holder_token = require('holder')(keys)
  return require('awaits_holders')() and holder ~= FOREIGN and tonumber(holder_token) <= token
end

return function(keys, entry, token_text)
  local id, token = string.match(entry, '^dmutex1 ([^ ]+)'), tonumber(token_text)
  local status = require('renew')(keys, id, token_text)
  if status ~= 'GONE' or not may_restore(keys, id, token) then
    return status
  end
  redis.call('DEL', keys.lock)
  require('dequeue')(keys, entry)
  require('draw')(token)
  -- A token is close to the time of its grant.
  local since = require('digits')(math.min(require('clock').now, math.floor(token / 1000)))
  require('grant')(keys, entry, token, LEASE, since)
  return 'DONE'
end
