-- Answers GONE if the lock is free. Otherwise DONE with the values of about `size` holds from that
-- token on, and three numbers: the living waiters, the holders, and the token to go on from or 0.
-- A foreign holder's value is empty.
return function(keys, from_token, size)
  -- It brings the token floor, but a server that is too full to write a marker can do without.
  pcall(require, 'restart_wait')
  local holder = require('holder')(keys)
  if not holder then
    return 'GONE'
  end
  local waiters = redis.call('ZCOUNT', keys.deadlines, '(' .. require('clock').now_text, '+inf')
  if holder ~= SEVERAL then
    -- Other software may have written a value of any size.
    local value = holder == FOREIGN and '' or string.sub(holder.value, 1, 1024)
    return 'DONE', { value }, { waiters, 1, 0 }
  end

  local set = require 'holder_set'
  local count, evicted = set.count(keys), set.misses_evicted(keys) and 1 or 0
  if count == 1 and evicted == 1 then
    return 'DONE', { '' }, { waiters, 1, 0 }
  end
  local values, next_token = set.page(keys, from_token, tonumber(size))
  return 'DONE', values, { waiters, count - evicted, next_token or 0 }
end
