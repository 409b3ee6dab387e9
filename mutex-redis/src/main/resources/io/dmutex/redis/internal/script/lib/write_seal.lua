-- Stores a Redlock hold with the token that its client has chosen. It replaces the attempt's `own`
-- vote, and every vote that it cannot share the lock with.
return function(keys, attempt, holder, own, token, minimum)
  if own and (own.broken or own.deadline == 0) then
    return 'GONE'
  end
  require('draw')(token)
  require('clear_for')(keys, attempt, holder, own)
  require('grant')(keys, attempt, token, LEASE, minimum)
  return 'DONE'
end
