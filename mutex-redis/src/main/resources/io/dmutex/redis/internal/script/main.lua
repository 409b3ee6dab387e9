-- The script: runs a batch of operations, each of which is safe to run twice.
--
-- KEYS  the state key; each operation's lock, queue and deadlines, if it uses them; the counter.
-- ARGV  the settings below; then for each operation its name, its text, its number, and the
--       milliseconds that its hold's minimum has left.
-- Reply NEWS; then a status and two values for each operation.
--
-- The state key comes first, so that a proxy that routes by the first key sends every run to one
-- server. In a cluster it is in another slot than the lock, so it comes as a setting instead.
--
-- There is no shebang line: Redis 6.2 knows none, and with one a full server would refuse releases.

-- The names in capitals are all that the other files may use without `require`.
local LEASE = ARGV[1] -- In milliseconds, as text; Lua converts it where it needs a number.
local CHANNELS = ARGV[2] -- What goes before a client's id to make its channel.
local SPRING_CHANNEL = ARGV[3] -- Where to announce a release to Spring Integration, or ''.
local IS_REDLOCK = ARGV[4] == 'redlock'
local IN_CLUSTER = ARGV[5] ~= ''
local STATE, COUNTER = IN_CLUSTER and ARGV[5] or KEYS[1], KEYS[#KEYS]
-- ARGV[6] to [8] are what the client knows of the server; see lib/trusted.lua and lib/marker.lua.
local FOREIGN, SEVERAL = 'foreign', 'several' -- What lib/holder.lua finds in place of one hold.
local NEWS = 0 -- What a review of the marker has found.

-- Redis takes one text, and builds its functions anew in every run, which costs more than running
-- them. So ScriptText.java pastes each file in here as a branch, each file returns one thing, and a
-- run builds only those that it requires.
local built, require = {}

local function build(name)
  --[[files]]
end

function require(name)
  local value = built[name]
  if value == nil then
    value = build(name)
    built[name] = value
  end
  return value
end

local reply, filled, used = { 0, 0, 0, 0 }, 1, IN_CLUSTER and 0 or 1
local keys = { lock = false, queue = false, deadlines = false }

for i = 9, #ARGV, 4 do
  local name = ARGV[i]
  keys.lock, keys.queue, keys.deadlines = KEYS[used + 1], KEYS[used + 2], KEYS[used + 3]
  local keyless = name == 'ping' or name == 'echo' or name == 'scan'
  used = used + (keyless and 0 or name == 'renew' and 1 or 3)

  -- One that fails spares the rest.
  local minimum = ARGV[i + 3] ~= '' and tonumber(ARGV[i + 3])
  local ok, status, first, second = pcall(require(name), keys, ARGV[i + 1], ARGV[i + 2], minimum)
  if not ok then
    status, first = 'FAILED', type(status) == 'table' and status.err or tostring(status)
  end
  reply[filled + 1], reply[filled + 2], reply[filled + 3] = status, first or 0, second or 0
  filled = filled + 3
end

reply[1] = NEWS
return reply
