-- Returns the first living waiter's entry, ticket (as text) and deadline; or nil if there is none.
--
-- It removes the dead ones ahead, but only so many in a run, since a run blocks the whole server.
-- If more are left, it returns false and some living waiter, who must ask again to go on with that.
local removals_left = 1000

return function(keys)
  while true do
    local head = redis.call('ZRANGE', keys.queue, '0', '0', 'WITHSCORES')
    if not head[1] then
      return nil
    end
    local clock = require 'clock'
    local deadline = tonumber(redis.call('ZSCORE', keys.deadlines, head[1]) or 0)
    if deadline > clock.now then
      return head[1], head[2], deadline
    elseif removals_left == 0 then
      local after = '(' .. clock.now_text
      local living = redis.call('ZRANGEBYSCORE', keys.deadlines, after, '+inf', 'LIMIT', '0', '1')
      return living[1] and false, living[1]
    end
    removals_left = removals_left - 1
    require('dequeue')(keys, head[1])
  end
end
