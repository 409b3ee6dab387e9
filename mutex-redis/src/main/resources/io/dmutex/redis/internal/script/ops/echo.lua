-- Sends a client a message, so that it can tell whether its subscription is alive.
return function(_, client)
  redis.call('PUBLISH', CHANNELS .. client, 'echo')
  return 'DONE'
end
