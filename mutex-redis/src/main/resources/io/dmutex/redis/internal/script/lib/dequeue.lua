-- Removes a waiter, and tells whether it was there.
return function(keys, entry)
  redis.call('ZREM', keys.deadlines, entry)
  return redis.call('ZREM', keys.queue, entry) == 1
end
