-- Like ops/leave.lua, but a hold within its minimum stays until that has passed.
return function(keys, entry, token, minimum)
  local attempt = require('read_entry')(entry)
  -- This is the last chance to tell a server that has forgotten the hold, or has only its vote.
  if minimum and require('restore')(keys, entry, token, minimum) == 'GONE' then
    local holder, vote = require('holder')(keys, attempt.id)
    if vote and vote.token < 0 then
      require('write_seal')(keys, attempt, holder, vote, tonumber(token), minimum)
    end
  end

  local _, own = require('holder')(keys, attempt.id)
  if not (own and own.min_end and own.min_end >= require('clock').now) then
    return require('leave')(keys, entry)
  end
  redis.call('ZREM', STATE, require('record_name')(keys, own))
  own.deadline = 0
  require('save')(keys, own)
  require('trim_record')(keys)
  -- The hold may now end sooner than the first waiter was told.
  require('wake_first_waiter')(keys)
  return 'DONE'
end
