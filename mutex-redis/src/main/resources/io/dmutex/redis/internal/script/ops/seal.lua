-- Redlock's second step: turns the caller's vote into a hold. Answers DONE, or GONE if the vote is
-- no longer its own.
return function(keys, entry, token)
  local holder, vote = require('holder')(keys)
  -- A vote's number is above every token sealed here before it, so the token must not be below it.
  if holder ~= string.match(entry, '^dmutex1 ([^ ]+)') or math.abs(vote) > tonumber(token)
    or require('restart_wait').left > 0 then
    return 'GONE'
  end
  return require('write_seal')(keys, entry, tonumber(token))
end
