-- The server's time: in microseconds, in milliseconds, and in milliseconds as text.
local time = redis.pcall('TIME')
if time.err then
  error({ err = time.err .. ' (locks need the command TIME in scripts)' })
end
local text = time[1] .. string.sub('00000' .. time[2], -6)
local micros = tonumber(text)
local now = (micros - micros % 1000) / 1000

return { micros = micros, now = now, now_text = string.sub(text, 1, -4) }
