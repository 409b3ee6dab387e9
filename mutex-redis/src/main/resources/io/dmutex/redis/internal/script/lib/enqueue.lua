-- Adds a waiter, or pushes its deadline forward. A waiter is its entry in two sorted sets: the
-- queue, scored by ticket, and the deadlines, scored by when it counts as dead.
return function(keys, entry, ticket)
  local digits = require 'digits'
  redis.call('ZADD', keys.queue, digits(ticket), entry)
  redis.call('ZADD', keys.deadlines, digits(require('clock').now + LEASE), entry)
  -- Another waiter may have a longer lease.
  if redis.call('PTTL', keys.deadlines) < tonumber(LEASE) then
    redis.call('PEXPIRE', keys.queue, LEASE)
    redis.call('PEXPIRE', keys.deadlines, LEASE)
  end
end
