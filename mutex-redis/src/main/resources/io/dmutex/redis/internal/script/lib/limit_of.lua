-- Returns the limit for a FORM of lib/read_entry.lua. One that is not known shares with nobody.
return function(form)
  return form == '/shared' and math.huge or tonumber(string.match(form, '^/(%d+)$') or 1)
end
