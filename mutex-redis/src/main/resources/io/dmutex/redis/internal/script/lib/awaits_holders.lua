-- Tells whether the server is in its restart wait, and has granted nothing since it forgot. Then a
-- hold that it does not have is still good.
return function()
  local wait = require 'restart_wait'
  return wait.left > 0
    and (not wait.reopened or tonumber(redis.call('GET', COUNTER) or 0) <= wait.born)
end
