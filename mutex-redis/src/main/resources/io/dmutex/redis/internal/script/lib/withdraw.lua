-- The part of ops/leave.lua for an attempt without the lock. `holder` is from lib/holder.lua.
return function(keys, entry, holder)
  if require('dequeue')(keys, entry) then
    if not holder or holder == SEVERAL then
      require('hand_over')(keys, holder)
    elseif holder == FOREIGN or holder.min_end then
      -- The caller may have been the one that watched for an end which sends no hint.
      require('wake_first_waiter')(keys)
    end
  end
  -- A hold that the server has forgotten was safe all the same.
  return require('awaits_holders')() and 'DONE' or 'GONE'
end
