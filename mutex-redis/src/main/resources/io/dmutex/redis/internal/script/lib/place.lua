-- Keeps a waiter in its place, behind the holder that lib/settle.lua has found. Answers QUEUED or
-- PAUSED with its ticket. The first waiter is also told after how many milliseconds to ask again,
-- since neither an expiry nor the release of a foreign holder sends a hint. If the place or the hold
-- directly ahead is its own client's, those milliseconds come as a pair with that one's id.
local FOREIGN_POLL_MILLIS = 25

local function with_own(ahead, entry, poll)
  local client_of = require 'client_of'
  if IS_REDLOCK or client_of(ahead) ~= client_of(require('read_entry')(entry)) then
    return poll
  end
  return { poll or 0, ahead.id }
end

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
  local before = '(' .. require('digits')(ticket)
  local ahead = redis.call('ZRANGE', keys.queue, before, '-inf', 'BYSCORE', 'REV', 'LIMIT', '0', '1')[1]
  if ahead and tonumber(redis.call('ZSCORE', keys.deadlines, ahead) or 0) > tonumber(now) then
    return 'QUEUED', ticket, with_own(require('read_entry')(ahead), entry)
  end
  -- Redlock's waiters can have the same ticket.
  local first = not (ahead or IS_REDLOCK) and entry or require('first_waiter')(keys)
  if first ~= entry then
    return 'QUEUED', ticket, first == false and 1 or nil
  elseif holder == SEVERAL then
    return 'QUEUED', ticket, require('holder_set').until_next_end(keys)
  elseif holder == FOREIGN then
    return 'QUEUED', ticket, FOREIGN_POLL_MILLIS
  end
  return 'QUEUED', ticket, with_own(holder, entry, redis.call('PTTL', keys.lock) + 1)
end
