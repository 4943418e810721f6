-- Hands this process the next messages: those it took before and has not acknowledged, else those
-- that a dead process left, else new ones.
local count, abandoned_after = number(), number()

local function read(from)
  local reply = redis.call('XREADGROUP', 'GROUP', GROUP, writer, 'COUNT', count, 'STREAMS', OUTBOX, from)
  return reply and reply[1][2] or {}
end

local summary = redis.pcall('XPENDING', OUTBOX, GROUP)
if summary.err then -- the stream was deleted or evicted
  renew_shared_keys()
end
local messages = {}
if summary.err == nil and summary[1] > 0 then
  messages = read(0)
  if #messages == 0 then
    messages = redis.call('XAUTOCLAIM', OUTBOX, GROUP, writer, abandoned_after, 0, 'COUNT', count)[2]
  end
end
if #messages == 0 then
  messages = read('>')
end
if #messages == 0 then
  set_meta('outbox', redis.call('XLEN', OUTBOX))
end
return finish('done', messages)
