-- The lock with a queue. Every operation is safe to run twice, and returns up to three values.

local ops = {}
local FOREIGN_POLL_MILLIS = 25

-- Gives a free lock to the first waiter, until that waiter's own deadline: the waiter knows a
-- safe bound for it without asking, and dead waiters all expire together.
local function hand_over(k, caller)
  local claim, ticket, deadline = first_waiter(k)
  if not claim then
    return nil
  end
  local token = token_sign * next_token()
  set_holder(k, claim, token, digits(deadline - now))
  dequeue(k, claim)
  if claim ~= caller then
    hint_waiter(k, claim, token, ticket)
  end
  return id_of(claim), token
end

-- Like holder_of, but a lock that expired or was deleted goes to its first waiter.
local function settle(k, caller)
  local id, token, client = holder_of(k)
  if id then
    return id, token, client
  end
  return hand_over(k, caller)
end

-- Like settle, but a lock that nobody wants goes to the caller. Also renews the caller's lock.
local function take(k, claim)
  local id, token, client
  if redis.call('EXISTS', k.lock, k.queue) > 0 then
    id, token, client = settle(k, claim)
  end
  if not id then
    token = token_sign * next_token()
    set_holder(k, claim, token, lease_digits)
    return id_of(claim), token
  end
  if id == id_of(claim) then
    redis.call('PEXPIRE', k.lock, lease_digits)
  end
  return id, token, client
end

-- Keeps a waiter queued. The first is told when to look again, since neither an expiry
-- nor a foreign holder's release sends a hint.
local function stay(k, claim, ticket, holder)
  enqueue(k, claim, ticket)
  if first_waiter(k) ~= claim then
    return QUEUED, ticket, 0
  end
  return QUEUED, ticket, holder == FOREIGN and FOREIGN_POLL_MILLIS or redis.call('PTTL', k.lock) + 1
end

local function free(k)
  redis.call('DEL', k.lock)
  if not hand_over(k) and spring_channel ~= '' then
    -- Spring Integration listens on one or the other, depending on its version.
    redis.pcall('PUBLISH', spring_channel, k.lock)
    redis.pcall('PUBLISH', spring_channel .. ':' .. k.lock, k.lock)
  end
end

-- A write that changes nothing makes a replica refuse: its copy may be out of date.
local function busy(k, claim)
  redis.call('ZREM', k.queue, claim)
  return BUSY
end

function ops.try(k, claim)
  local holder, token = take(k, claim)
  if holder == id_of(claim) then
    return GRANTED, token
  end
  return busy(k, claim)
end

function ops.wait(k, claim)
  local holder, token = take(k, claim)
  if holder == id_of(claim) then
    return GRANTED, token
  end
  local ticket = tonumber(redis.call('ZSCORE', k.queue, claim) or next_token())
  bury_dead_waiters(k)
  return stay(k, claim, ticket, holder)
end

-- A waiter's heartbeat. It never makes an entry anew.
function ops.check(k, claim)
  local holder, token = settle(k, claim)
  if holder == id_of(claim) then
    redis.call('PEXPIRE', k.lock, lease_digits)
    return GRANTED, token
  end
  local ticket = redis.call('ZSCORE', k.queue, claim)
  if not ticket then
    return GONE
  end
  return stay(k, claim, tonumber(ticket), holder)
end

-- A holder's heartbeat. It names one key, so that a slot migration cannot hold it up.
function ops.renew(k, id, token)
  local holder, held_token = holder_of(k)
  if holder ~= id or held_token ~= tonumber(token) then
    return GONE
  end
  redis.call('PEXPIRE', k.lock, lease_digits)
  return DONE
end

-- Releases or withdraws. GONE means that the claim did not hold the lock.
function ops.leave(k, claim)
  local holder = holder_of(k)
  if holder == id_of(claim) then
    free(k)
    return DONE
  end
  if dequeue(k, claim) then
    if not holder then
      hand_over(k)
    elseif holder == FOREIGN then
      -- The caller may have been the one that polled.
      local first = first_waiter(k)
      if first then
        hint_waiter(k, first, 0, 0)
      end
    end
  end
  return GONE
end

function ops.evict(k, id)
  local holder, _, client = holder_of(k)
  if holder ~= id or holder == FOREIGN then
    return GONE
  end
  hint(k, id, client, 0, 0)
  free(k)
  return DONE
end

function ops.inspect(k)
  local value = value_of(k)
  if not value then
    return GONE
  end
  -- A foreign value may be of any size.
  local ours = string.sub(value, 1, 8) == 'dmutex1 ' and string.sub(value, 1, 1024)
  return DONE, ours or FOREIGN, redis.call('ZCOUNT', k.deadlines, '(' .. now_digits, '+inf')
end

function ops.scan(_, cursor_and_pattern)
  local cursor, pattern = string.match(cursor_and_pattern, '^(%d+) (.*)$')
  local page = redis.call('SCAN', cursor, 'MATCH', pattern, 'COUNT', '1000')
  return DONE, page[1], page[2]
end

-- Lets a client find out whether its subscription is alive.
function ops.echo(_, client)
  redis.call('PUBLISH', channels .. client, 'echo')
  return DONE
end

function ops.ping()
  return DONE
end
