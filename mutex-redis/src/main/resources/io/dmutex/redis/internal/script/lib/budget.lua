-- For how many more shared holds or permits this run may do work that no operation has asked for,
-- such as granting or removing them. A run blocks the whole server, so the next one does the rest.
return { left = 500 }
