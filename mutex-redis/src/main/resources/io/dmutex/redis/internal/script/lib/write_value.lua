-- Returns a hold in the format of lib/read_value.lua.
local digits = require 'digits'

return function(hold)
  local minimum = hold.min_end and '+' .. digits(hold.min_end) .. '+' .. digits(hold.deadline)
  return 'dmutex1 ' .. hold.id .. (hold.broken and '!' or '') .. hold.form .. (minimum or '')
    .. ' ' .. digits(hold.token) .. ' ' .. hold.since .. ' ' .. hold.who
end
