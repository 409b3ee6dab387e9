-- The start of the script; the files here are joined in the order that Script.java gives.
-- It has no shebang line: Redis 6.2 knows none, and with one a full server would refuse releases.
--
-- ARGV: four settings; then each operation's name, which may end in a number, and its argument.
-- KEYS: each operation's lock, queue and deadlines, if it uses them; and last the counter.

local lease_digits, channels, spring_channel = ARGV[1], ARGV[2], ARGV[3]
local redlock = ARGV[4] == 'redlock'
local counter = KEYS[#KEYS]
local SETTINGS, ID_START = 4, #'dmutex1 ' + 1
local GONE, GRANTED, QUEUED, BUSY, DONE, FAILED = 0, 1, 2, 3, 4, 5

-- How many operations and keys the shortcuts have dealt with, and the token of their grants.
local done, key, shared_token = 0, 0, '0'
