-- Reads the text by which an attempt names itself:  dmutex1 ID[FORM] CLIENT PID HOST LABEL
--
-- FORM is `/shared`, or `/` and a count of permits. It is part of the first word because releases
-- that know only exclusive holds then take it for part of the id, and keep the attempt in its turn.
-- The limit is how many may hold the lock at once, this attempt included.
return function(entry)
  local id, form, who = string.match(entry, '^dmutex1 ([^ /]+)([^ ]*) (.*)')
  local limit = form == '' and 1 or require('limit_of')(form)
  return { entry = entry, id = id, form = form, limit = limit, who = who }
end
