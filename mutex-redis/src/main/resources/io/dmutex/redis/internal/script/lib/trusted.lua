-- Whether the same primary still has the marker that the client knows. If so, it has forgotten
-- nothing, and the run needs no review of the marker.
local marker, server = ARGV[6], ARGV[7]

-- The client names no server when it wants a review anyway.
if server == '' or type(redis.pcall('ZSCORE', STATE, marker)) ~= 'string' then
  return false
elseif not string.find(server, '^master_replid') then
  -- The fingerprint of lib/server.lua, for a client that may not use INFO.
  return server == tostring(redis.call)
end

local info = redis.pcall('INFO', 'replication')
return type(info) == 'string' and string.find(info, 'role:master', 1, true) ~= nil
  and string.find(info, server, 1, true) ~= nil
