-- Answers DONE with the entries of the first living waiters, and for each when it queued, in epoch
-- microseconds. That is its ticket, unless the counter is ahead of the clock.
--
-- It looks past only so many dead waiters, since a run blocks the whole server.
local MAX_DEAD = 1000

return function(keys, _, limit)
  local clock, entries, times = require 'clock', {}, {}
  local queue = redis.call('ZRANGE', keys.queue, '0', tostring(limit + MAX_DEAD - 1), 'WITHSCORES')
  for i = 1, #queue, 2 do
    if #entries == tonumber(limit) then
      break
    elseif tonumber(redis.call('ZSCORE', keys.deadlines, queue[i]) or 0) > clock.now then
      entries[#entries + 1] = queue[i]
      times[#entries] = math.min(tonumber(queue[i + 1]), clock.micros)
    end
  end
  return 'DONE', entries, times
end
