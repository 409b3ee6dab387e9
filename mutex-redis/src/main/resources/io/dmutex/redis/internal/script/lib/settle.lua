-- Returns what lib/holder.lua does for the caller, but first lets in the waiters for whom there is
-- room, and gives the caller's hold a whole lease. The holder is nil if nobody is in the caller's
-- way, though there may be a restart wait.
return function(keys, caller, minimum)
  local holder, own = require('holder')(keys, caller.id)
  local granted, nobody_waits
  if not holder or holder == SEVERAL then
    holder, granted, nobody_waits = require('hand_over')(keys, holder, caller.entry)
    own = granted or own
  end
  if own then
    if not own.broken and require('extend')(keys, own, minimum) then
      require('record')(keys, own)
    end
  elseif holder == SEVERAL and (nobody_waits or require('restart_wait').left > 0)
    and require('holder_set').has_room(keys, caller.limit) then
    return nil
  end
  return holder, own
end
