-- Runs the remaining operations, and returns three values for each. One that fails spares the rest.

local KEYS_OF = { renew = 1, scan = 0, echo = 0, ping = 0 }
local replies, k = { shared_token, done }, {}

for i = SETTINGS + 2 * done + 1, #ARGV - 1, 2 do
  local op, number = ARGV[i], ''
  if not ops[op] then
    op, number = string.match(op, '^(%a+)(%-?%d+)$')
  end
  k.lock, k.queue, k.deadlines = KEYS[key + 1], KEYS[key + 2], KEYS[key + 3]
  key = key + (KEYS_OF[op] or 3)

  local ok, status, first, second = pcall(ops[op], k, ARGV[i + 1], number)
  if not ok then
    status, first = FAILED, type(status) == 'table' and status.err or tostring(status)
  end
  local count = #replies
  replies[count + 1], replies[count + 2], replies[count + 3] = status, first or 0, second or 0
end

return replies
