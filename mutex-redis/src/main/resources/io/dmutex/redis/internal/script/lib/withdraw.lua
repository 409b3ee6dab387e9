-- The part of ops/leave.lua for an attempt without the lock. `holder` is the id of whoever has it.
return function(keys, entry, holder)
  if require('dequeue')(keys, entry) then
    if not holder then
      require('hand_over')(keys)
    elseif holder == FOREIGN then
      -- The caller may have been the one that polled the foreign holder.
      require('wake_first_waiter')(keys)
    end
  end
  -- A hold that the server has forgotten was safe all the same.
  return require('awaits_holders')() and 'DONE' or 'GONE'
end
