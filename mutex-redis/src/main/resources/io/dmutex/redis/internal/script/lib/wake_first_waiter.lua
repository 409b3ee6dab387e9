-- Has a lock's first waiter ask again, or any living one while dead ones hide the first.
return function(keys)
  local entry, living = require('first_waiter')(keys)
  if entry ~= nil then
    require('hint')(keys, require('read_entry')(entry or living))
  end
end
