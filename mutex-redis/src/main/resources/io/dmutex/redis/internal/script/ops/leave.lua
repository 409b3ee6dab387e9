-- Ends a hold with its minimum, or withdraws a waiter. Answers GONE if the attempt did not hold the
-- lock, and BROKEN if its hold had been broken. A token says that the lock was passed on to the
-- attempt, which the server may not know yet.
return function(keys, entry, inherited_token)
  local attempt = require('read_entry')(entry)
  local value = redis.pcall('GET', keys.lock)
  -- The compare-and-delete of a plain exclusive hold, which needs no more of the value.
  local start = 'dmutex1 ' .. attempt.id .. ' '
  if type(value) == 'string' and string.sub(value, 1, #start) == start then
    attempt.token = tonumber(string.match(value, '^%S+', #start + 1))
    require('free')(keys, attempt)
    return 'DONE'
  end

  local holder, own = require('holder')(keys, attempt.id, value)
  if own then
    require('free')(keys, own)
    return own.broken and 'BROKEN' or 'DONE'
  elseif inherited_token and inherited_token ~= '0'
    and require('inherit')(keys, attempt, tonumber(inherited_token), holder) then
    require('free')(keys, attempt)
  elseif not require('was_evicted')(keys, attempt, holder) then
    return require('withdraw')(keys, entry, holder)
  elseif attempt.limit == 1 then
    require('free')(keys, attempt)
  else
    -- Nothing shows whether it was the last of the evicted holds.
    redis.call('ZREM', STATE, require('record_name')(keys, attempt))
  end
  return 'DONE'
end
