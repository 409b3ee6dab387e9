-- Returns the id of the client that an attempt or a hold belongs to.
return function(attempt)
  return string.sub(attempt.who, 1, string.find(attempt.who, ' ', 1, true) - 1)
end
