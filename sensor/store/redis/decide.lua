-- An analyst's decision: a change to the approvals, documents and audit messages, in one step. The
-- details are the messages' ids.
local version = word()
local approvals = list(function()
  return { id = word(), text = word(), keep_until = word() }
end)
local documents, messages = list(read_document), list(word)
local wake_at, woken = word(), list(word)

-- An analyst's config need not say how long the sensors keep things.
lookback = tonumber(meta.lookback) or lookback

-- The key lasts for the lookback past its last approval's end.
local function change_approval(approval)
  if approval.text == '' then
    redis.call('HDEL', APPROVALS, approval.id)
    return
  end
  local left = redis.call('PTTL', APPROVALS)
  redis.call('HSET', APPROVALS, approval.id, approval.text)
  if approval.keep_until == '' then
    redis.call('PERSIST', APPROVALS)
  elseif left ~= -1 then
    redis.call('PEXPIRE', APPROVALS, math.max(left, math.max(approval.keep_until - now, 0) + lookback))
  end
end

-- The new version also fails any commit that was worked out before this decision.
local function wake(partition)
  local key = base .. 'partition:' .. partition
  local due = redis.call('HGET', key, 'due')
  if not due then
    return
  end
  if due == '' or due > wake_at then
    redis.call('ZREM', DUE, due_member(partition, due))
    redis.call('ZADD', DUE, 0, due_member(partition, wake_at))
    due = wake_at
  end
  redis.call('HSET', key, 'version', version, 'due', due)
end

-- Nothing is expired here, so an analyst's clock can do no harm.
renew_shared_keys()
for _, partition in ipairs(woken) do
  wake(partition)
end
if #woken > 0 then
  set_meta('writes', tonumber(meta.writes or 0) + 1)
end
for _, approval in ipairs(approvals) do
  change_approval(approval)
  set_meta('approvals', version)
end
write_documents(documents)
local ids = {}
for i, message in ipairs(messages) do
  ids[i] = post({ message })
end
return finish('done', ids)
