-- Has those ask again whose Redlock votes are in the lock's key. With the ticket of a waiter that
-- wants the vote, those who are earlier than it need not.
return function(keys, holder, ticket)
  if holder == SEVERAL then
    for _, vote in ipairs(require('holder_set').votes(keys)) do
      require('hint')(keys, vote, 0, ticket or 0)
    end
  elseif holder ~= FOREIGN and holder.token < 0 then
    require('hint')(keys, holder, 0, ticket or 0)
  end
end
