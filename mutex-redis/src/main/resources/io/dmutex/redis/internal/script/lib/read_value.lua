-- Reads a hold, or returns nil for other software's text:
--
--   dmutex1 ID[!][FORM][+MIN_END+DEADLINE] TOKEN SINCE CLIENT PID HOST LABEL
--
-- `!` marks a hold that has been broken, and a negative token is a Redlock vote. A hold with a
-- minimum lasts until MIN_END or the DEADLINE of its lease, whichever is later. Its DEADLINE is 0
-- once it has been released. Times are in epoch milliseconds.
return function(value)
  local id, terms, token, since, who =
    string.match(value, '^dmutex1 ([^ !/+]+)([^ ]*) (%-?%d+) (%d+) ([^ ]+ .*)')
  if not id then
    return nil
  end
  local hold = {
    value = value, id = id, form = '', limit = 1, token = tonumber(token), since = since, who = who,
  }
  if terms ~= '' then
    local mark, form, min_end, deadline = string.match(terms, '^(!?)([^+]*)%+?(%d*)%+?(%d*)')
    hold.broken, hold.form, hold.limit = mark == '!', form, require('limit_of')(form)
    hold.min_end, hold.deadline = tonumber(min_end), tonumber(deadline)
  end
  return hold
end
