-- The stored format.
--
-- `k` holds one lock's keys: lock, queue and deadlines.
-- A claim, the member of both sorted sets:  dmutex1 ID CLIENT PID HOST LABEL
-- The lock's value:                         dmutex1 ID TOKEN SINCE CLIENT PID HOST LABEL

local lease = tonumber(lease_digits)
-- Redlock stores a vote as a negative token, until a majority's votes are sealed.
local token_sign = redlock and -1 or 1

local FOREIGN = ''

local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)

-- Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

local now_digits = digits(now)

-- A plain search takes a fraction of a pattern's time.
local function id_end(claim)
  return string.find(claim, ' ', ID_START, true) - 1
end

local function id_of(claim)
  return string.sub(claim, ID_START, id_end(claim))
end

local function last_token()
  return tonumber(redis.call('GET', counter) or 0)
end

-- One write reserves every token that this run could need. The clock keeps them rising
-- when the counter is lost.
local drawn
local function next_token()
  if not drawn then
    local first = math.max(last_token(), micros)
    redis.call('SET', counter, digits(first + #ARGV - SETTINGS))
    drawn = first
  end
  drawn = drawn + 1
  return drawn
end

local function raise_counter(token)
  if token > last_token() then
    redis.call('SET', counter, digits(token))
  end
  drawn = nil
end

-- Returns the lock's value, FOREIGN for a key that is no string, or false if there is none.
local function value_of(k)
  local value = redis.pcall('GET', k.lock)
  if type(value) ~= 'table' then
    return value
  end
  if string.find(value.err, 'WRONGTYPE', 1, true) then
    return FOREIGN
  end
  error(value)
end

-- Returns the holder's id, token and client; only FOREIGN for other software; or nil.
local function holder_of(k)
  local value = value_of(k)
  if not value then
    return nil
  end
  local id, token, client = string.match(value, '^dmutex1 (%S+) (%-?%d+) %d+ (%S+) ')
  if not id then
    return FOREIGN
  end
  return id, tonumber(token), client
end

local function set_holder(k, claim, token, millis)
  local split = id_end(claim)
  local value = string.sub(claim, 1, split) .. ' ' .. digits(token) .. ' ' .. now_digits
    .. string.sub(claim, split + 1)
  redis.call('SET', k.lock, value, 'NX', 'PX', millis)
end

local function dequeue(k, claim)
  redis.call('ZREM', k.deadlines, claim)
  return redis.call('ZREM', k.queue, claim) == 1
end

-- Adds a waiter, or pushes its deadline forward.
local function enqueue(k, claim, ticket)
  redis.call('ZADD', k.queue, digits(ticket), claim)
  redis.call('ZADD', k.deadlines, digits(now + lease), claim)
  -- Another waiter may have a longer lease.
  if redis.call('PTTL', k.deadlines) < lease then
    redis.call('PEXPIRE', k.queue, lease_digits)
    redis.call('PEXPIRE', k.deadlines, lease_digits)
  end
end

-- Each newcomer buries a few, so that the dead cannot pile up behind a long hold.
local function bury_dead_waiters(k)
  local dead = redis.call('ZRANGEBYSCORE', k.deadlines, '-inf', now_digits, 'LIMIT', '0', '4')
  for _, claim in ipairs(dead) do
    dequeue(k, claim)
  end
end

-- Returns the first living waiter's claim, ticket and deadline, or nil.
local function first_waiter(k)
  while true do
    local first = redis.call('ZRANGE', k.queue, '0', '0', 'WITHSCORES')
    if not first[1] then
      return nil
    end
    local deadline = tonumber(redis.call('ZSCORE', k.deadlines, first[1]) or 0)
    if deadline > now then
      return first[1], tonumber(first[2]), deadline
    end
    dequeue(k, first[1])
  end
end

-- A message is only a hint, so a denied channel must not fail the script.
-- With token 0 it says no more than "look again".
local function hint(k, id, client, token, ticket)
  local message = '1 ' .. digits(token) .. ' ' .. digits(ticket) .. ' ' .. id .. ' ' .. k.lock
  redis.pcall('PUBLISH', channels .. client, message)
end

local function hint_waiter(k, claim, token, ticket)
  local id, client = string.match(claim, '^dmutex1 (%S+) (%S+)')
  hint(k, id, client, token, ticket)
end
