-- Tells whether a lock's `holder`, from lib/holder.lua, is nothing but Redlock votes.
return function(keys, holder)
  if holder == SEVERAL then
    return require('holder_set').has_only_votes(keys)
  end
  return holder ~= FOREIGN and holder.token < 0
end
