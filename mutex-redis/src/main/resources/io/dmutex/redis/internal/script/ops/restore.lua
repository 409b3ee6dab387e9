-- Puts back a hold that a renewal did not find, if nobody can have had the lock in its place since.
-- Or the lock has been passed on to it, and this is the first that the server hears of that.
-- It answers like ops/renew.lua.
local function may_restore(keys, attempt, holder, token)
  if require('was_evicted')(keys, attempt, holder) then
    return true
  elseif not require('awaits_holders')() then
    return false
  elseif not holder or holder == FOREIGN then
    return redis.call('EXISTS', keys.lock) == 0
  elseif holder == SEVERAL then
    return attempt.limit > 1 or require('holder_set').highest_token(keys) <= token
  end
  -- The key may have an earlier holder, from an old snapshot or a replica that lagged.
  return holder.token <= token
end

return function(keys, entry, token_text, minimum)
  local attempt, token = require('read_entry')(entry), tonumber(token_text)
  local status = require('renew')(keys, attempt.id, token_text, minimum)
  if status ~= 'GONE' then
    return status
  end
  local holder, own = require('holder')(keys, attempt.id)
  if attempt.limit == 1 and not IS_REDLOCK and not minimum
    and require('inherit')(keys, attempt, token, holder) then
    return require('renew')(keys, attempt.id, token_text)
  elseif not may_restore(keys, attempt, holder, token) then
    return 'GONE'
  end
  require('clear_for')(keys, attempt, holder, own)
  if holder == FOREIGN and attempt.limit > 1 then
    -- Other holders may be cut off, and yet valid.
    require('holder_set').replace_evicted(keys, require('evicted')(keys))
  end
  require('dequeue')(keys, entry)
  require('draw')(token)
  -- A token is close to the time of its grant, or to when it began to wait.
  attempt.since = require('digits')(math.min(require('clock').now, math.floor(token / 1000)))
  require('grant')(keys, attempt, token, LEASE, minimum)
  return 'DONE'
end
