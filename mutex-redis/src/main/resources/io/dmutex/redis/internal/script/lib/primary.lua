-- Fails on a replica. One that takes writes would keep locks that its primary knows nothing of.
if not require 'trusted' and require('server').info('replication', 'role') == 'slave' then
  error({ err = 'READONLY the server is a replica, and locks need its primary' })
end
return true
