-- Has those ask again whose Redlock votes are in the lock's key.
return function(keys, holder)
  if holder == SEVERAL then
    for _, vote in ipairs(require('holder_set').votes(keys)) do
      require('hint')(keys, vote)
    end
  elseif holder ~= FOREIGN and holder.token < 0 then
    require('hint')(keys, holder)
  end
end
