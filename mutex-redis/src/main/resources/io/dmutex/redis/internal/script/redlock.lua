-- One server's part in Redlock. A client collects votes, then seals a majority of them with its
-- token. Only sealed values exclude anyone, so a vote may be given up or taken away.

-- Waiters bring their own ticket, the same for every server. A vote goes to the earliest, and
-- its owner gives it up to an earlier one, so a split vote always resolves.
function ops.vote(k, claim, ticket)
  local waits = ticket ~= ''
  local id = id_of(claim)
  local holder, token, client = holder_of(k)
  if waits and holder == id and token < 0 then
    enqueue(k, claim, tonumber(ticket))
    if first_waiter(k) == claim then
      dequeue(k, claim)
    else
      redis.call('DEL', k.lock)
    end
  end

  holder, token, client = take(k, claim)
  if holder == id then
    return GRANTED, math.abs(token)
  end
  if not waits then
    return busy(k, claim)
  end
  bury_dead_waiters(k)
  local status, place, look_again = stay(k, claim, tonumber(ticket), holder)
  if look_again > 0 and client and token < 0 then
    hint(k, holder, client, 0, 0)
  end
  return status, place, look_again
end

local function write_seal(k, claim, token)
  raise_counter(token)
  redis.call('DEL', k.lock)
  set_holder(k, claim, token, lease_digits)
  return DONE
end

-- A vote's number is above every token sealed here before it, so the token must not be below it.
function ops.seal(k, claim, token)
  local holder, vote = holder_of(k)
  if holder ~= id_of(claim) or math.abs(vote) > tonumber(token) then
    return GONE
  end
  return write_seal(k, claim, tonumber(token))
end

-- Spreads a hold that a majority has just confirmed to a server that was slow or has restarted.
function ops.adopt(k, claim, token)
  local holder, vote, client = holder_of(k)
  if holder and holder ~= id_of(claim) then
    if holder == FOREIGN or vote > 0 then
      return GONE
    end
    hint(k, holder, client, 0, 0)
  end
  dequeue(k, claim)
  return write_seal(k, claim, tonumber(token))
end
