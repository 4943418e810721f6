-- Removes delivered messages from the outbox.
local ids = list(word)
redis.call('XACK', OUTBOX, GROUP, unpack(ids))
local removed = redis.call('XDEL', OUTBOX, unpack(ids))
if removed > 0 then
  set_meta('outbox', math.max(tonumber(meta.outbox or 0) - removed, 0))
end
return finish('done')
