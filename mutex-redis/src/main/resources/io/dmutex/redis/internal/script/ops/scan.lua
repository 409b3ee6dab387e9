-- One step of a listing. Answers DONE with the next cursor and the keys that it found.
return function(_, pattern, cursor)
  local page = redis.call('SCAN', cursor, 'MATCH', pattern, 'COUNT', '1000')
  return 'DONE', page[1], page[2]
end
