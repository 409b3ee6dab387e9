-- Redlock's second step: turns the caller's vote into a hold. Answers DONE, or GONE if the vote is
-- no longer its own. The caller may know of it only from a hint, which can be out of date.
return function(keys, entry, token, minimum)
  local attempt = require('read_entry')(entry)
  local holder, vote = require('holder')(keys, attempt.id)
  -- A vote's number is above every token sealed here before it, so the token must not be below it.
  if not vote or math.abs(vote.token) > tonumber(token) or require('restart_wait').left > 0 then
    return 'GONE'
  end
  return require('write_seal')(keys, attempt, holder, vote, tonumber(token), minimum)
end
