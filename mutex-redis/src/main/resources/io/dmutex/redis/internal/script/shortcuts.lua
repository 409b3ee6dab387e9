-- The commonest cases of queue.lua, with the same results in half the time. Redis builds
-- every function anew in each run, and a server that was idle pays dearly for each kind of work.
-- So these come first, and do without patterns and conversions. Whatever is unusual, or fails, is
-- left to the rest of the script.

local call, try, find, sub = redis.call, redis.pcall, string.find, string.sub

-- Returns the time in microseconds and in milliseconds, unless the counter is ahead of it.
local function fresh_time()
  local time, last = call('TIME'), try('GET', counter) or ''
  local micros = time[1] .. sub('00000' .. time[2], -6)
  if type(last) == 'string' and #last <= #micros and last < micros then
    return micros, sub(micros, 1, -4)
  end
end

-- Takes and frees locks that nobody waits for. They are all different, so they can share a token.
local token_and_since
for i = SETTINGS + 1, #ARGV, 2 do
  local op, claim, lock, queue = ARGV[i], ARGV[i + 1], KEYS[key + 1], KEYS[key + 2]
  if op == 'leave' and spring_channel == '' and try('EXISTS', queue) == 0 then
    local value, split = try('GET', lock), find(claim, ' ', ID_START, true)
    if type(value) ~= 'string' or sub(value, 1, split) ~= sub(claim, 1, split) then break end
    if try('DEL', lock) ~= 1 then break end
  elseif (op == 'wait' or op == 'try') and not redlock and try('EXISTS', lock, queue) == 0 then
    if not token_and_since then
      local micros, millis = fresh_time()
      if not micros or not try('SET', counter, micros).ok then break end
      shared_token, token_and_since = micros, micros .. ' ' .. millis
    end
    local split = find(claim, ' ', ID_START, true)
    local value = sub(claim, 1, split) .. token_and_since .. sub(claim, split)
    if not try('SET', lock, value, 'NX', 'PX', lease_digits).ok then break end
  else
    break
  end
  done, key = done + 1, key + 3
end
if SETTINGS + 2 * done == #ARGV then
  return shared_token
end

-- The rest is for an operation that came alone, whose error can be the script's.
local op, claim = ARGV[SETTINGS + 1], ARGV[SETTINGS + 2]
if #ARGV == SETTINGS + 2 and not redlock and (op == 'leave' or op == 'wait') then
  local lock, queue, deadlines = KEYS[1], KEYS[2], KEYS[3]
  local value, split = try('GET', lock), find(claim, ' ', ID_START, true)
  local is_dmutex = type(value) == 'string' and sub(value, 1, ID_START - 1) == 'dmutex1 '
  local holds = is_dmutex and sub(value, 1, split) == sub(claim, 1, split)
  local micros, millis = fresh_time()

  -- Hands the lock over to a first waiter that is alive.
  if op == 'leave' and holds and micros then
    local first = call('ZRANGE', queue, '0', '0', 'WITHSCORES')
    local heir, ticket = first[1], first[2]
    local left = (heir and call('ZSCORE', deadlines, heir) or 0) - millis
    if left > 0 then
      split = find(heir, ' ', ID_START, true)
      call('DEL', lock)
      call('SET', counter, micros)
      value = sub(heir, 1, split) .. micros .. ' ' .. millis .. sub(heir, split)
      call('SET', lock, value, 'NX', 'PX', string.format('%d', left))
      call('ZREM', deadlines, heir)
      call('ZREM', queue, heir)
      local client = sub(heir, split + 1, find(heir, ' ', split + 1, true) - 1)
      local hint = '1 ' .. micros .. ' ' .. ticket .. ' ' .. sub(heir, ID_START, split) .. lock
      try('PUBLISH', channels .. client, hint)
      return shared_token
    end
  end

  -- Queues a newcomer behind waiters that are all alive.
  if op == 'wait' and is_dmutex and not holds and micros
    and call('EXISTS', queue, deadlines) == 2
    and not call('ZRANGEBYSCORE', deadlines, '-inf', millis, 'LIMIT', '0', '1')[1]
    and not call('ZSCORE', queue, claim) then
    call('SET', counter, micros)
    call('ZADD', queue, micros, claim)
    call('ZADD', deadlines, millis + lease_digits, claim)
    if call('PTTL', deadlines) < tonumber(lease_digits) then
      call('PEXPIRE', queue, lease_digits)
      call('PEXPIRE', deadlines, lease_digits)
    end
    return { shared_token, done, QUEUED, tonumber(micros), 0 }
  end
end
