-- The start of every script that writes. docs/developer/stored-formats.md describes the keys.
-- Lua's numbers are doubles, so ids, versions and nanoseconds stay strings here. Times that are
-- numbers are the caller's, in milliseconds.
local LAYOUT = 2
local HOUR, DAY = 3600000, 86400000
local BATCH = 1000 -- even, and well within what unpack() can take
local OUTBOX_LIMIT, NEWS_LIMIT, CHANGES_LIMIT = 200000, 100000, 200000
local GROUP = 'sinks'

local position = 0
local function word()
  position = position + 1
  return ARGV[position]
end

local function number()
  return tonumber(word())
end

-- A count, then that many items.
local function list(read_item)
  local items = {}
  for i = 1, number() do
    items[i] = read_item()
  end
  return items
end

local META = KEYS[1]
local base, writer, now, lookback = word(), word(), number(), number()
local KEY_INDEX, DUE, SIGHTINGS = base .. 'keys', base .. 'due', base .. 'sightings'
local NEWS, OUTBOX, APPROVALS = base .. 'news', base .. 'outbox', base .. 'approvals'
local CHANGES = base .. 'changes'

local meta, meta_changes = {}, {}
do
  local names = { 'layout', 'writes', 'news', 'outbox', 'approvals', writer, 'tended', 'lookback',
                  'changes' }
  for i, value in ipairs(redis.call('HMGET', META, unpack(names))) do
    meta[names[i]] = value
  end
end

-- A process that ingests old feeds lives in their time. What it writes must not look that old.
if meta.tended and now < tonumber(meta.tended) - HOUR then
  now = math.max(now, math.min(tonumber(meta.tended), redis.call('TIME')[1] * 1000))
end

local function push(items, ...)
  for _, item in ipairs({ ... }) do
    items[#items + 1] = item
  end
end

local function set_meta(name, value)
  meta[name] = tostring(value)
  push(meta_changes, name, meta[name])
end

-- Returns the replies' items, joined.
local function call_batched(command, key, words)
  local items = {}
  for first = 1, #words, BATCH do
    local reply = redis.call(command, key, unpack(words, first, math.min(first + BATCH - 1, #words)))
    for _, item in ipairs(type(reply) == 'table' and reply or {}) do
      items[#items + 1] = item
    end
  end
  return items
end

-- Every script ends here. The status is what a poll of META gives.
local function finish(outcome, details)
  if #meta_changes > 0 then
    redis.call('HSET', META, unpack(meta_changes))
    if not meta.layout then
      redis.call('HSET', META, 'layout', LAYOUT)
      redis.call('PEXPIRE', META, lookback)
    end
  end
  local status = { meta.layout, meta.writes, meta.news, meta.outbox, meta.approvals, meta[writer] }
  return { outcome, status, details or {} }
end

if meta.layout and meta.layout ~= '1' and tonumber(meta.layout) ~= LAYOUT then
  return finish('layout')
end

-- The index must outlast the document that lives longest.
local function keep_index_for(lifetime)
  if redis.call('PTTL', KEY_INDEX) < lifetime then
    redis.call('PEXPIRE', KEY_INDEX, lifetime)
  end
end

-- An empty hash or set would vanish with its expiry, so the shared sets keep a member ''.
local function renew_shared_keys()
  redis.call('ZADD', KEY_INDEX, 'inf', '')
  redis.call('ZADD', SIGHTINGS, 'inf', '')
  redis.call('ZADD', CHANGES, 'inf', '')
  redis.call('ZADD', DUE, 0, '')
  redis.pcall('XGROUP', 'CREATE', OUTBOX, GROUP, 0, 'MKSTREAM') -- it may exist
  for _, key in ipairs({ META, SIGHTINGS, DUE, NEWS, OUTBOX, CHANGES }) do
    redis.call('PEXPIRE', key, lookback)
  end
  keep_index_for(lookback)
end

-- Numbers the changes to documents, so that a reader can ask for those that it has not seen. The
-- first number comes from the time, so that a server that lost its data repeats none.
local function note_changes(names)
  if #names == 0 then
    return
  end
  if not meta.changes then
    set_meta('changes', string.format('%d', now * 1000))
    set_meta('changes_from', meta.changes)
  end
  local words = {}
  for i, name in ipairs(names) do
    push(words, string.format('%d', meta.changes + i), name:sub(#'document:' + 1))
  end
  call_batched('ZADD', CHANGES, words)
  set_meta('changes', words[#words - 1])
end

local function trim_changes()
  local last = redis.call('ZRANGE', CHANGES, -CHANGES_LIMIT, -CHANGES_LIMIT, 'WITHSCORES')[2]
  if last then
    redis.call('ZREMRANGEBYSCORE', CHANGES, '-inf', last)
    set_meta('changes_from', last)
  end
end

-- Members sort by the name's first byte, then by time, which has a fixed width.
local function due_member(partition, time)
  return partition:sub(1, 1) .. time .. partition
end

local function take_expired(index)
  local members = redis.call('ZRANGEBYSCORE', index, '-inf', now - lookback, 'LIMIT', 0, BATCH)
  call_batched('ZREM', index, members)
  return members
end

-- Returns whether it got through all of them.
local function drop_expired()
  local names, sightings = take_expired(KEY_INDEX), take_expired(SIGHTINGS)
  local documents = {}
  for _, name in ipairs(names) do
    local partition = name:match('^partition:(.*)')
    local due = partition and redis.call('HGET', base .. name, 'due')
    if due then
      redis.call('ZREM', DUE, due_member(partition, due))
    end
    if name:find('^document:') then
      push(documents, name)
    end
    redis.call('UNLINK', base .. name)
  end
  note_changes(documents)
  for _, sighting in ipairs(sightings) do
    local agent, host = sighting:match('^(%Z*)%z(.*)')
    redis.call('ZREM', base .. 'hosts:' .. agent, host)
  end
  return #names < BATCH and #sightings < BATCH
end

local function forget_old_processes()
  local fields = redis.call('HGETALL', META)
  for i = 1, #fields, 2 do
    local wrote_at = fields[i]:find('^writer:') and tonumber(fields[i + 1]:match(' (%d+)'))
    if wrote_at and wrote_at < now - lookback then
      redis.call('HDEL', META, fields[i])
    end
  end
  for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', OUTBOX, GROUP)) do
    local name, pending = consumer[2], consumer[4]
    if pending == 0 then
      redis.call('XGROUP', 'DELCONSUMER', OUTBOX, GROUP, name)
    end
  end
end

local function is_stale(time)
  return not time or math.abs(now - tonumber(time)) >= HOUR
end

-- Housekeeping, which falls to the first write of each hour.
local function tend()
  if not is_stale(meta.tended) then
    return
  end
  renew_shared_keys()
  if meta.tended then
    forget_old_processes()
    trim_changes()
    redis.call('XTRIM', NEWS, 'MAXLEN', '~', NEWS_LIMIT)
  end
  if not meta.tended or drop_expired() then
    set_meta('tended', now)
  end
end

local function read_document()
  return { name = 'document:' .. word(), text = word(), lifetime = number() }
end

local function write_documents(documents, only_if_missing)
  local written, changed, longest = {}, {}, 0
  for _, document in ipairs(documents) do
    local key = base .. document.name
    if only_if_missing and (document.text == '' or redis.call('EXISTS', key) == 1) then
      -- a later commit has had its say
    elseif document.text == '' then
      redis.call('DEL', key)
      redis.call('ZREM', KEY_INDEX, document.name)
      push(changed, document.name)
    else
      local lifetime = document.lifetime > 0 and document.lifetime or lookback
      redis.call('SET', key, document.text, 'PX', lifetime)
      push(written, now + lifetime - lookback, document.name)
      push(changed, document.name)
      longest = math.max(longest, document.lifetime)
    end
  end
  call_batched('ZADD', KEY_INDEX, written)
  note_changes(changed)
  if longest > 0 then
    keep_index_for(longest)
  end
end

local function outbox_is_full()
  return tonumber(meta.outbox or 0) >= OUTBOX_LIMIT
end

-- Returns the id of the last message.
local function post(messages)
  local id
  for _, message in ipairs(messages) do
    id = redis.call('XADD', OUTBOX, '*', 'record', message)
  end
  if id then
    set_meta('outbox', tonumber(meta.outbox or 0) + #messages)
  end
  return id
end
