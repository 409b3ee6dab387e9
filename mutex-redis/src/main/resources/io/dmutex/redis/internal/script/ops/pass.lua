-- Records that a client has passed the lock on to this attempt, with that token, from the hold with
-- that id. Answers DONE if the attempt then has the lock.
return function(keys, entry, token_and_id)
  local token, from_id = string.match(token_and_id, '^(%d+) (.*)')
  local heir = require('read_entry')(entry)
  local holder, own = require('holder')(keys, heir.id)
  if own then
    return 'DONE'
  end
  local from = { id = from_id, form = '', limit = 1, token = 0, who = heir.who }
  if holder == FOREIGN and require('was_evicted')(keys, from, holder) then
    holder = from
  end
  local is_next = type(holder) == 'table' and holder.id == from_id
  if require('inherit')(keys, heir, tonumber(token), holder, is_next) then
    return 'DONE'
  end
  require('dequeue')(keys, entry)
  -- The heir puts back a hold that the server has forgotten.
  return require('awaits_holders')() and 'DONE' or 'GONE'
end
