-- Makes room for a hold that must be stored whatever the lock's key has: only other shared holds
-- and permits stay beside one. `holder` and `own` are from lib/holder.lua.
return function(keys, attempt, holder, own)
  if holder ~= SEVERAL or attempt.limit == 1 then
    redis.call('DEL', keys.lock)
  elseif own then
    require('holder_set').remove(keys, own)
  end
end
