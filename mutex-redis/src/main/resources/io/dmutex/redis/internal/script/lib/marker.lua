-- The marker, by which a server shows that it has forgotten no hold. One that cannot is in doubt:
-- it grants nothing until every hold that it may have forgotten has run out, and meanwhile holders
-- put theirs back.
--
-- The marker is the member of the state key with score 0: the byte 255, and then these as JSON.
-- Times are in epoch milliseconds.
--   run, repl, lua   the server that wrote it: run id, replication id, and an address in its memory
--   home, written    under which key (in a cluster), and when
--   born, why        when the last doubt arose, in microseconds, and its reason
--   since, ends      until when a forgotten hold may have been renewed, and when all have run out
--   stretch          how many leases lie between the two
--   relief           an earlier end, for a server that is probably new; or false
--   reopened         whether the wait had ended, and began again
--   leases           for each lease in use, since when it is known and until when it counts
--   floor, from      the highest token floor, and the first stored token to which it is added
--   below, settles   the floor of earlier tokens, and by when every waiter knows of the new one

local clock, server, digits = require 'clock', require 'server', require 'digits'
local now, info, lease = clock.now, server.info, tonumber(LEASE)
local home = IN_CLUSTER and STATE or ''

-- ARGV[6] is the marker that the client saw last. ARGV[8] is its terms: whether it reaches the
-- server on loopback, its restart-wait or -1, the wait for a server that is probably new, and its
-- token floor.
local where, configured_wait, relief, wanted_floor =
  string.match(ARGV[8], '(%a+) (%-?%d+) (%d+) (%d+)')
-- Redlock's holders may be cut off from any one server, and so cannot be relied on to report.
local is_local = where == 'loopback' and not IS_REDLOCK

local function blank_marker()
  return {
    run = false, repl = false, lua = '', home = home, written = 0,
    born = '0', why = 'new', since = 0, ends = 0, stretch = 1, relief = false, reopened = false,
    leases = {}, floor = '0', from = '0', below = '0', settles = 0,
  }
end

-- Fields that are missing get their defaults, and those of later versions are kept.
local function decode(text)
  local m = blank_marker()
  for field, value in pairs(cjson.decode(string.sub(text, 2))) do
    m[field] = value
  end
  return m
end

local function end_of(m)
  return math.min(m.relief or m.ends, m.ends)
end

-- Returns the longest lease of the caller's and the marker's, and until when any of these counts.
local function leases_of(m)
  local longest, last = lease, 0
  for millis, times in pairs(m.leases) do
    longest, last = math.max(longest, tonumber(millis)), math.max(last, times[2])
  end
  return longest, last
end

local function lengthen(m, longest_lease)
  m.ends = math.max(m.ends, m.since + math.ceil(m.stretch * longest_lease))
end

local function begin_wait(m, why, since)
  m.born, m.why, m.since = digits(clock.micros), why, since
  m.relief, m.reopened = false, false
  -- A deposed primary may renew holds until its clients' next heartbeat.
  m.stretch = why == 'promoted' and 1.25 or 1
  lengthen(m, leases_of(m))
  -- A write that changes nothing. If writes are refused, the doubt cannot be stored, and announcing
  -- it in every run would start a storm. And a full server lets a script that has written go on.
  redis.call('ZREM', STATE, '')
end

-- Wakes the clients that knew an earlier marker. Returns false only if there certainly are none.
local function announce_doubt()
  local listeners = redis.pcall('PUBLISH', CHANNELS .. 'all', 'doubt')
  -- A cluster passes the message to clients that never knew this server.
  return type(listeners) ~= 'number' or (not IN_CLUSTER and listeners > 0)
end

-- Tells whether an earlier marker's holds can have been renewed only before this server started.
local function is_from_before_start(earlier)
  return earlier.run and earlier.run ~= info('server', 'run_id')
    and earlier.written <= server.started() and not server.was_promoted()
end

-- An empty server is new, restarted or flushed. A wait for all would make every first use slow.
local function judge_empty_server()
  local m, dropped, promoted = blank_marker(), server.may_have_dropped_keys(), server.was_promoted()
  local last_token = COUNTER and tonumber(redis.pcall('GET', COUNTER))
  -- Tokens without a marker are from a release that wrote none. Redlock's are drawn in a wait too.
  local in_use = last_token and last_token / 1000 > server.started()
  if in_use and not (dropped or promoted or IS_REDLOCK) then
    m.born = digits(clock.micros)
    return m
  end
  local lagged = promoted and not last_token
  local since = (dropped or promoted) and now or server.started()
  begin_wait(m, lagged and 'promoted' or 'empty', since)
  -- The counter would have gone in a flush.
  local flushed = announce_doubt() and dropped and not last_token
  -- Without INFO, only the counter can show that the server has been running for a while.
  local is_old = now - server.started() >= lease or (last_token and not info('server', 'run_id'))
  if (is_local or is_old) and not lagged and not flushed then
    m.relief = now + relief
    -- Earlier clients get their time even if INFO shows nothing: its counts may have been reset.
    m.ends = math.max(m.ends, m.relief)
  end
  return m
end

local function judge_surviving_marker(m)
  local run_id, repl = info('server', 'run_id'), info('replication', 'master_replid')
  local born = m.born
  if not (run_id and m.run) then
    if m.lua ~= server.fingerprint then
      -- It has restarted or been promoted, or has only had its scripts flushed.
      begin_wait(m, 'promoted', now)
    end
  elseif is_from_before_start(m) then
    local _, in_use_until = leases_of(m)
    begin_wait(m, 'restarted', server.started())
    -- As for a developer's server that was last used yesterday.
    if is_local and in_use_until > 0 and in_use_until < server.started() then
      m.relief = now + relief
    end
  -- The replication id also changes when the first replica attaches, which is harmless.
  elseif m.run ~= run_id or (m.repl ~= repl and server.was_promoted()) then
    begin_wait(m, 'promoted', now)
  end
  if m.born ~= born then
    announce_doubt()
  end
end

local function is_higher(floor, than)
  return #floor > #than or (#floor == #than and floor > than)
end

-- A client that knew an earlier marker proves that the server is not new, and knows what it knew.
local function take_report(m, known)
  if not is_from_before_start(known) then
    m.since = math.max(m.since, math.floor(m.born / 1000))
  end
  for millis, times in pairs(known.leases) do
    m.leases[millis] = m.leases[millis] or times
  end
  if is_higher(known.floor, m.floor) then
    m.floor, m.from, m.below = known.floor, known.from, known.below
    m.settles = now + leases_of(m)
  end
  m.relief = false
  lengthen(m, leases_of(known))
end

-- A client trusts a marker for half a lease, and what it is granted then lasts for another.
local function note_lease(m)
  local times = m.leases[LEASE] or { now, 0 }
  if times[2] < now + 1.5 * lease then
    m.leases[LEASE] = { times[1], now + 2 * lease }
  end
  if now < end_of(m) then
    lengthen(m, lease)
    return
  end
  for millis, other in pairs(m.leases) do
    if other[2] < now then
      m.leases[millis] = nil
    end
  end
end

local function note_floor(m)
  if is_higher(wanted_floor, m.floor) then
    m.floor, m.from, m.below = wanted_floor, digits(clock.micros), m.floor
    m.settles = now + leases_of(m)
  end
end

local function note_server(m)
  -- A client that may not ask for the ids keeps those of others, as long as they can be true.
  local same = m.lua == server.fingerprint
  m.run = info('server', 'run_id') or (same and m.run)
  m.repl = info('replication', 'master_replid') or (same and m.repl)
  m.lua, m.home = server.fingerprint, home
end

-- Holders that crashed leave their records behind.
local function drop_old_records()
  local old = redis.call('ZRANGEBYSCORE', STATE, '(0', now, 'LIMIT', '0', '1000')
  if old[1] then
    redis.call('ZREM', STATE, unpack(old))
  end
end

-- Brings the stored marker up to date, and returns it with its text.
local function review_marker()
  local text = redis.call('ZRANGEBYSCORE', STATE, '0', '0', 'LIMIT', '0', '1')[1]
  local known = ARGV[6] ~= '' and decode(ARGV[6])
  -- A cluster's primary keeps its state in its highest slot, which resharding can change.
  local moved = known and known.home ~= home and known.lua == server.fingerprint
  local m = text and decode(text) or moved and known
  local before, born, had_ended = text and cjson.encode(m), m and m.born, m and end_of(m) <= now

  if m then
    judge_surviving_marker(m)
  else
    m = judge_empty_server()
  end
  if known and known.born ~= m.born and not moved then
    take_report(m, known)
  end
  if had_ended and m.born == born and now < end_of(m) then
    m.reopened = true
  end
  note_lease(m)
  note_floor(m)
  note_server(m)

  if cjson.encode(m) ~= before then
    local old = text
    m.written = now
    text = '\255' .. cjson.encode(m)
    redis.call('ZADD', STATE, '0', text)
    if old and old ~= text then
      redis.call('ZREM', STATE, old)
    end
  end
  drop_old_records()
  return m, text
end

local m, text = review_marker()
local ends = tonumber(configured_wait) >= 0 and m.since + configured_wait or end_of(m)
local left, leases = math.max(0, ends - now), {}
for millis, times in pairs(m.leases) do
  table.insert(leases, tonumber(millis))
  table.insert(leases, now - times[1])
end

-- Marker.java reads this.
local repl = info('replication', 'master_replid')
NEWS = {
  text, repl and 'master_replid:' .. repl or m.lua, m.born, m.why, now - m.since, left,
  math.max(0, m.settles - now), m.floor, m.from, m.below, leases,
}
return {
  left = left, born = tonumber(m.born), reopened = m.reopened, floor_is_new = now < m.settles,
  floor_from = tonumber(m.from),
}
