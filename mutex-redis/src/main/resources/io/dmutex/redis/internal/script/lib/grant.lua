-- Gives a lock that has no key to an entry, in the format of lib/holder.lua. A negative token is a
-- Redlock vote, which is no hold. `since` is now unless it is given.
return function(keys, entry, token, millis, since)
  local id, rest = string.match(entry, '^dmutex1 ([^ ]+)()')
  local value = 'dmutex1 ' .. id .. ' ' .. require('digits')(token) .. ' '
    .. (since or require('clock').now_text) .. string.sub(entry, rest)
  redis.call('SET', keys.lock, value, 'NX', 'PX', millis)
  if token > 0 then
    require('record')(keys, id, millis)
  end
  return id
end
