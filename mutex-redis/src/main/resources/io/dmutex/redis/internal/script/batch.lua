-- Runs the operations in ARGV, and returns three values for each. One that fails spares the rest.

local KEYS_OF = { renew = 1, scan = 0, echo = 0, ping = 0 }
local replies, key = {}, 0
local k = {}

for i = SETTINGS + 1, #ARGV, ARGUMENTS_PER_OP do
  local op = ARGV[i]
  k.lock, k.queue, k.deadlines, k.counter = KEYS[key + 1], KEYS[key + 2], KEYS[key + 3], KEYS[key + 4]
  key = key + (KEYS_OF[op] or 4)

  local ok, status, first, second = pcall(ops[op], k, ARGV[i + 1], ARGV[i + 2])
  if not ok then
    status, first = FAILED, type(status) == 'table' and status.err or tostring(status)
  end
  local count = #replies
  replies[count + 1], replies[count + 2], replies[count + 3] = status, first or 0, second or 0
end

return replies
