-- How many more shared holds or permits this run may grant, remove or list, beyond the few that
-- each operation needs. A run blocks the whole server, so later ones do the rest.
return { left = 500 }
