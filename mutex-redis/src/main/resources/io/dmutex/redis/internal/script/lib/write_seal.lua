-- Replaces a Redlock server's vote by a hold with the token that its client has chosen.
return function(keys, entry, token)
  require('draw')(token)
  redis.call('DEL', keys.lock)
  require('grant')(keys, entry, token, LEASE)
  return 'DONE'
end
