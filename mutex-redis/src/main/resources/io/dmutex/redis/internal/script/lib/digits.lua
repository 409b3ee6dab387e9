-- Returns a whole number as text. Lua's own conversion keeps only 14 digits, and that of Redis is
-- slow. The two halves also fit the integers of a 32-bit server.
return function(number)
  if number > -1e9 and number < 1e9 then
    return string.format('%d', number)
  end
  return string.format('%d%09d', number / 1e9, (number < 0 and -number or number) % 1e9)
end
