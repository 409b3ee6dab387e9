-- Reads the text by which an attempt names itself:  dmutex1 ID[FORM] CLIENT PID HOST LABEL
--
-- FORM is `/shared`, or `/` and a count of permits. It is part of the first word because releases
-- that know only exclusive holds then take it for part of the id, and keep the attempt in its turn.
-- The limit is how many may hold the lock at once, this attempt included.
local find, sub = string.find, string.sub

return function(entry)
  -- A plain search takes a fraction of a pattern's time.
  local space = find(entry, ' ', #'dmutex1 ' + 1, true)
  local id, form, limit = sub(entry, #'dmutex1 ' + 1, space - 1), '', 1
  if find(id, '/', 1, true) then
    id, form = string.match(id, '^([^/]*)(.*)')
    limit = require('limit_of')(form)
  end
  return { entry = entry, id = id, form = form, limit = limit, who = sub(entry, space + 1) }
end
