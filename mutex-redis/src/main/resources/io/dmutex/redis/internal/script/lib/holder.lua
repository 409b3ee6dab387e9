-- Reads a lock's holder. Returns its id, its token as text, its client and the whole value; or nil
-- if the lock is free. The id of other software's key is FOREIGN, and so is that of an evicted
-- hold: it too excludes everyone, and its end sends no hint.
--
-- An attempt names itself by its entry:  dmutex1 ID CLIENT PID HOST LABEL
-- The lock's value is:                   dmutex1 ID TOKEN SINCE CLIENT PID HOST LABEL
-- A hold that has been broken has `!` after its ID.
return function(keys)
  local value = redis.pcall('GET', keys.lock)
  if type(value) == 'string' then
    local id, token, client = string.match(value, '^dmutex1 ([^ ]+) (%-?%d+) %d+ ([^ ]+) ')
    return id or FOREIGN, token, client, value
  elseif not value then
    return require('evicted')(keys) and FOREIGN or nil
  elseif string.find(value.err, 'WRONGTYPE', 1, true) then
    return FOREIGN
  end
  error(value)
end
