-- Returns the token for a hand-over. Where it can, that is the waiter's ticket: those of the places
-- behind it are then larger, and a client can pass the lock on to them without asking for a token.
--
-- That takes the token of an exclusive hold that has just ended, as a bound for all earlier ones.
-- One from before the server last forgot is no such bound, and one from before the token floor
-- last rose would keep the floor from the waiters.
local wait = require 'restart_wait'
local since = math.max(
  wait.born or tonumber(string.match(ARGV[6], '"born":"(%d+)"')),
  wait.floor_from or tonumber(string.match(ARGV[6], '"from":"(%d+)"') or 0))

return function(ticket, last_token)
  if IS_REDLOCK then
    return -require('draw')()
  elseif not last_token or last_token < since then
    return require('draw')()
  elseif tonumber(ticket) > last_token then
    return tonumber(ticket)
  end
  -- Not a new number, which would again be above every ticket in the queue.
  require('draw')(last_token + 1)
  return last_token + 1
end
