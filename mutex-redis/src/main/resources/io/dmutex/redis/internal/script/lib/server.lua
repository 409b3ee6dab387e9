-- What the server can say of its own past. Where INFO is denied, each answer is the worst case.

local now = require('clock').now
local sections = {}

-- Returns a field of INFO, or false.
local function info(section, field)
  sections[section] = sections[section] or redis.pcall('INFO', section)
  local text = sections[section]
  return type(text) == 'string' and string.match(text, '\n' .. field .. ':([^\r]*)') or false
end

-- Returns the latest time at which the server can have started.
local function started()
  -- The uptime is a difference of whole seconds, and so up to one too high.
  local uptime = tonumber(info('server', 'uptime_in_seconds')) or 0
  return now - math.max(0, uptime - 1) * 1000
end

local function was_promoted()
  return string.find(info('replication', 'master_replid2') or '', '[^0]') ~= nil
end

local function may_have_evicted()
  return info('stats', 'evicted_keys') ~= '0'
end

local function may_have_dropped_keys()
  return may_have_evicted() or info('commandstats', 'cmdstat_flushall')
    or info('commandstats', 'cmdstat_flushdb') or info('commandstats', 'cmdstat_swapdb')
end

return {
  info = info, started = started, was_promoted = was_promoted, may_have_evicted = may_have_evicted,
  may_have_dropped_keys = may_have_dropped_keys,
  -- An address in its memory. It tells one server from another where INFO cannot.
  fingerprint = tostring(redis.call),
}
