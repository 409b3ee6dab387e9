-- Sends a message to an attempt's client:  1 TOKEN TICKET ID KEY
-- Without a token, it says no more than "ask again". Only speed depends on a message, so a channel
-- that is denied must not fail the operation.
return function(keys, attempt, token, ticket)
  local digits = require 'digits'
  local grant = token and digits(token) .. ' ' .. digits(tonumber(ticket)) or '0 0'
  local channel = CHANNELS .. require('client_of')(attempt)
  redis.pcall('PUBLISH', channel, '1 ' .. grant .. ' ' .. attempt.id .. ' ' .. keys.lock)
end
