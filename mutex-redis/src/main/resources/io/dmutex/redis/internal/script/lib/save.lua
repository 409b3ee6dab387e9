-- Stores the changes to a hold that the lock has.
return function(keys, hold)
  if hold.limit > 1 then
    return require('holder_set').save(keys, hold)
  end
  if hold.deadline then
    -- This comes first, since a full server refuses a SET only as a script's first write.
    local left = math.max(hold.deadline, hold.min_end or 0) - require('clock').now
    redis.call('PEXPIRE', keys.lock, require('digits')(math.max(1, left)))
  end
  redis.call('SET', keys.lock, require('write_value')(hold), 'XX', 'KEEPTTL')
end
