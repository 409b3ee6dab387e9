-- Reads who has a lock, and returns two things. The first is one of these:
--
--   nil       nobody
--   a hold    an exclusive one, which is a string in the lock's key (lib/read_value.lua)
--   SEVERAL   shared holds or permits, which are a sorted set there (lib/holder_set.lua)
--   FOREIGN   other software, or holds that were evicted. It excludes everyone, and its end sends
--             no hint.
--
-- The second is the hold with that id, if the lock has it. A caller that has just run GET on the
-- key passes on its answer.
return function(keys, id, value)
  if value == nil then
    value = redis.pcall('GET', keys.lock)
  end
  if type(value) == 'string' then
    local hold = require('read_value')(value)
    if not hold then
      return FOREIGN
    elseif hold.limit == 1 then
      return hold, hold.id == id and hold
    end
    require('holder_set').convert(keys, hold)
  elseif not value then
    return require('evicted')(keys) and FOREIGN or nil
  elseif not string.find(value.err, 'WRONGTYPE', 1, true) then
    error(value)
  end

  local set = require 'holder_set'
  if not set.is_ours(keys) then
    return FOREIGN
  elseif set.remove_dead(keys) then
    return SEVERAL, id and set.find(keys, id)
  end
end
