-- Answers DONE with the lock's value and the number of its living waiters, or GONE if it is free.
return function(keys)
  -- It brings the token floor, but a server that is too full to write a marker can do without.
  pcall(require, 'restart_wait')
  local holder, _, _, value = require('holder')(keys)
  if not holder then
    return 'GONE'
  end
  local waiters = redis.call('ZCOUNT', keys.deadlines, '(' .. require('clock').now_text, '+inf')
  -- A foreign value may be of any size.
  return 'DONE', holder == FOREIGN and '' or string.sub(value, 1, 1024), waiters
end
