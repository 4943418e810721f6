-- Gives one process the members of `due` that no other is working on, up to a number. The reply has
-- a 1 for each that it got. A member holds its due time, so a commit makes its claim void.
local prefix, writer, lifetime, wanted = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local got = {}
for i = 4, #ARGV do
  local key = prefix .. ARGV[i]
  local won = wanted > 0 and (redis.call('SET', key, writer, 'NX', 'PX', lifetime) or
                              redis.call('GET', key) == writer)
  got[#got + 1] = won and 1 or 0
  wanted = wanted - got[#got]
end
return got
