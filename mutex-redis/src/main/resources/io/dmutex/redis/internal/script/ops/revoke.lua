-- Breaks a hold. The key stays until the holder has been told and leaves, or its time runs out.
-- Answers DONE, or GONE if that hold does not have the lock.
return function(keys, id)
  require 'primary'
  local holder, _, client, value = require('holder')(keys)
  if holder == id and holder ~= FOREIGN then
    -- This comes first, since a full server refuses a SET only as a script's first write.
    redis.call('ZREM', STATE, keys.lock .. '\255' .. id)
    redis.call('SET', keys.lock, (string.gsub(value, '^dmutex1 [^ ]+', '%0!')), 'KEEPTTL')
  elseif holder ~= id .. '!' then
    return 'GONE'
  end
  require('hint')(keys, id, client)
  return 'DONE'
end
