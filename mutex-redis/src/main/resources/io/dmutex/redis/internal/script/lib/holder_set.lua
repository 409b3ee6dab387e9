-- Shared holds and permits: a sorted set in the lock's own key, which expires with the last of
-- them. So whoever knows only exclusive holds finds the key taken, and a renewal needs no other.
--
--   member         score
--   a hold's value its token, negated   as in lib/read_value.lua
--   token ID       the same             leads from an id to the value
--   dmutex1        0                    tells the set from other software's
--   vote ID        1                    only for a Redlock vote
--   limit ID       its limit            only for a permit
--   ID             when the hold ends   in epoch milliseconds
--   evicted        the same             stands for holds that an eviction took, and admits nobody
local clock, digits, budget = require 'clock', require 'digits', require 'budget'
local HEADER, EVICTED, TIMES = 'dmutex1', 'evicted', '1000000000'
local MIN_PAGE = 8
local set = {}

local function range(keys, from, to, count, ...)
  return redis.call('ZRANGEBYSCORE', keys.lock, from, to, 'LIMIT', '0', count, ...)
end

local function end_of(keys, id)
  return tonumber(redis.call('ZSCORE', keys.lock, id) or 0)
end

local function read(keys, id)
  local score = redis.call('ZSCORE', keys.lock, 'token ' .. id)
  -- Redlock's readers can have the same token.
  for _, member in ipairs(score and redis.call('ZRANGEBYSCORE', keys.lock, score, score) or {}) do
    local hold = require('read_value')(member)
    if hold and hold.id == id then
      return hold
    end
  end
end

local function erase(keys, id, hold)
  local value = hold and hold.value or id
  redis.call('ZREM', keys.lock, value, 'token ' .. id, 'vote ' .. id, 'limit ' .. id, id)
end

-- Has the key expire with its last hold, and tells whether there is one.
local function fit_expiry(keys)
  local last = tonumber(redis.call('ZRANGE', keys.lock, '-1', '-1', 'WITHSCORES')[2] or 0)
  if last < clock.now then
    redis.call('DEL', keys.lock)
    return false
  end
  redis.call('PEXPIRE', keys.lock, digits(math.max(1, last - clock.now)))
  return true
end

function set.is_ours(keys)
  return redis.pcall('ZSCORE', keys.lock, HEADER) == '0'
end

-- Removes some holds that have run out, and tells whether the set is still there.
function set.remove_dead(keys)
  local dead = range(keys, TIMES, '(' .. clock.now_text, budget.left)
  budget.left = budget.left - #dead
  for _, id in ipairs(dead) do
    erase(keys, id, read(keys, id))
  end
  return not dead[1] or fit_expiry(keys)
end

-- Returns the hold with that id, unless it has run out.
function set.find(keys, id)
  local hold = read(keys, id)
  local ends = hold and end_of(keys, id)
  if hold and ends < clock.now then
    erase(keys, id, hold)
  elseif hold then
    hold.deadline = hold.deadline or ends
    return hold
  end
end

-- Adds a hold, or stores the changes to one.
function set.save(keys, hold)
  local id, value = hold.id, require('write_value')(hold)
  local token = digits(-math.abs(hold.token))
  local ends = digits(math.max(hold.deadline, hold.min_end or 0))
  if hold.value then
    -- Even if nothing has changed: a full server refuses a ZADD only as a script's first write.
    erase(keys, id, hold)
  end
  redis.call('ZADD', keys.lock, token, value, token, 'token ' .. id, '0', HEADER, ends, id)
  if hold.token < 0 then
    redis.call('ZADD', keys.lock, '1', 'vote ' .. id)
  elseif hold.limit < math.huge then
    redis.call('ZADD', keys.lock, digits(hold.limit), 'limit ' .. id)
  end
  hold.value = value
  fit_expiry(keys)
end

-- Removes a hold, and tells whether others are left.
function set.remove(keys, hold)
  erase(keys, hold.id, hold)
  return fit_expiry(keys)
end

-- A release that knows only exclusive holds hands the lock to any waiter as a string.
function set.convert(keys, hold)
  hold.deadline = clock.now + math.max(0, redis.call('PTTL', keys.lock))
  redis.call('DEL', keys.lock)
  set.save(keys, hold)
end

-- Begins a set in place of one that was evicted, whose holds have all run out by that time.
function set.replace_evicted(keys, deadline)
  redis.call('ZADD', keys.lock, '0', HEADER, digits(deadline), EVICTED)
  fit_expiry(keys)
end

function set.misses_evicted(keys)
  return end_of(keys, EVICTED) >= clock.now
end

function set.count(keys)
  return redis.call('ZCOUNT', keys.lock, clock.now_text, '+inf')
end

-- The one rule: with the newcomer, the holders number no more than any of their limits.
function set.has_room(keys, limit)
  if limit == 1 or set.misses_evicted(keys) then
    return false
  end
  local least = range(keys, '2', '(' .. TIMES, '1', 'WITHSCORES')[2]
  return set.count(keys) < math.min(limit, tonumber(least or limit))
end

-- Returns the milliseconds after which a hold will have run out, unless it is renewed.
function set.until_next_end(keys)
  local first = tonumber(range(keys, TIMES, '+inf', '1', 'WITHSCORES')[2] or 0)
  return math.max(0, first - clock.now) + 1
end

function set.highest_token(keys)
  return -tonumber(redis.call('ZRANGE', keys.lock, '0', '0', 'WITHSCORES')[2])
end

function set.has_only_votes(keys)
  return redis.call('ZCOUNT', keys.lock, '1', '1') == redis.call('ZCOUNT', keys.lock, TIMES, '+inf')
end

-- Returns some of the holds that are only Redlock votes.
function set.votes(keys)
  local votes = {}
  for i, member in ipairs(range(keys, '1', '1', budget.left)) do
    votes[i] = read(keys, string.sub(member, #'vote ' + 1))
  end
  budget.left = budget.left - #votes
  return votes
end

-- Returns the living among at most so many holds, from that token on; and the token to go on from,
-- if there may be more.
function set.page(keys, from_token, size)
  size = math.min(size, math.max(MIN_PAGE, budget.left))
  local values, last = {}, nil
  local members = redis.call(
    'ZRANGE', keys.lock, '-' .. from_token, '-inf', 'BYSCORE', 'REV', 'LIMIT', '0', 2 * size)
  budget.left = math.max(0, budget.left - math.floor(#members / 2))
  for _, member in ipairs(members) do
    local hold = require('read_value')(member)
    last = hold or last
    if hold and end_of(keys, hold.id) >= clock.now then
      table.insert(values, member)
    end
  end
  return values, #members == 2 * size and math.abs(last.token)
end

return set
