-- Keeps a waiter in its place, behind the holder that lib/settle.lua has found. Answers QUEUED or
-- PAUSED with its ticket. The first waiter is also told after how many milliseconds to ask again,
-- since neither an expiry nor the release of a foreign holder sends a hint.
local FOREIGN_POLL_MILLIS = 25

return function(keys, entry, ticket, holder)
  -- Each waiter removes a few of the dead, so that they cannot pile up behind a long hold.
  local now = require('clock').now_text
  local some = redis.call('ZRANGEBYSCORE', keys.deadlines, '-inf', now, 'LIMIT', '0', '4')
  for _, dead in ipairs(some) do
    require('dequeue')(keys, dead)
  end
  require('enqueue')(keys, entry, ticket)
  if not holder then
    return 'PAUSED', ticket
  end
  local first = require('first_waiter')(keys)
  if first ~= entry then
    return 'QUEUED', ticket, first == false and 1 or nil
  elseif holder == SEVERAL then
    return 'QUEUED', ticket, require('holder_set').until_next_end(keys)
  end
  local poll = holder == FOREIGN and FOREIGN_POLL_MILLIS or redis.call('PTTL', keys.lock) + 1
  return 'QUEUED', ticket, poll
end
