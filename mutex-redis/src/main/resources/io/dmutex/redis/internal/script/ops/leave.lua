-- Releases a hold, or withdraws a waiter. Answers GONE if the attempt did not hold the lock.
return function(keys, entry)
  local id, holder = string.match(entry, '^dmutex1 ([^ ]+)'), require('holder')(keys)
  local evicted = holder == FOREIGN and redis.call('EXISTS', keys.lock) == 0
    and require('evicted')(keys, id)
  if holder ~= id and holder ~= id .. '!' and not evicted then
    return require('withdraw')(keys, entry, holder)
  end

  -- First its record, which may be out of reach while a cluster's slot moves.
  redis.call('ZREM', STATE, keys.lock, keys.lock .. '\255' .. id)
  redis.call('DEL', keys.lock)
  local has_queue = redis.call('EXISTS', keys.queue) == 1
  if not (has_queue and require('hand_over')(keys)) then
    if has_queue then
      -- In a restart wait, the first waiter must learn when that ends.
      require('wake_first_waiter')(keys)
    end
    if SPRING_CHANNEL ~= '' then
      -- Spring Integration listens on one or the other, depending on its version.
      redis.pcall('PUBLISH', SPRING_CHANNEL, keys.lock)
      redis.pcall('PUBLISH', SPRING_CHANNEL .. ':' .. keys.lock, keys.lock)
    end
  end
  return (holder == id or evicted) and 'DONE' or 'GONE'
end
