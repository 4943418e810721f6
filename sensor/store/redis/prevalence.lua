-- How many hosts had run an agent by a time, counting the given one, and the earliest sighting.
-- Scores are microseconds. This script only reads, and stands alone.
local hosts, host, at = KEYS[1], ARGV[1], ARGV[2]
local count = redis.call('ZCOUNT', hosts, '-inf', at)
if count == 0 then
  return { 1, at }
end
local own = redis.call('ZSCORE', hosts, host)
if not own or tonumber(own) > tonumber(at) then
  count = count + 1
end
return { count, redis.call('ZRANGE', hosts, 0, 0, 'WITHSCORES')[2] }
