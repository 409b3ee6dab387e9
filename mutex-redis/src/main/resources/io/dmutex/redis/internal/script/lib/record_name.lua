-- Returns the member of the state key that is a hold's own record; see lib/record.lua.
return function(keys, hold)
  return keys.lock .. '\255' .. hold.id .. hold.form
end
