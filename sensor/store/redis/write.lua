-- An append or a commit, as write.c encodes it. The details are, for each partition written to, its
-- version before, or nil where nothing changed.
local HEADER_FIELDS = 4 -- version, due, renewed and stamp; an entry's field is 8 bytes long
local NEVER, AT_ONCE = '', string.rep('0', 19)

local sequence, last_applied, version, news_span = number(), number(), word(), number()
local replaying, delivered = word() == '1', word() == '1'

local function read_entry()
  return { id = word(), value = word(), due = word(), announce = word() == '1' }
end

-- A commit that only sets the next due time. Many of them share one write.
local function read_postponement()
  return { version = word(), due = word() }
end

local function read_batch()
  return { partition = word(), entries = list(read_entry), postponement = list(read_postponement)[1] }
end

local function read_sighting()
  return { agent = word(), host = word(), first = word(), last = word() }
end

local function read_block()
  return { id = word(), bytes = word() }
end

local function read_commit()
  return {
    version = word(), stamp = word(), listed_due = word(), next_due = word(),
    removals = list(word), archive = list(read_entry),
    blocks = list(read_block), documents = list(read_document),
    sightings = list(read_sighting), messages = list(word),
  }
end

-- A commit's own partition is the first batch.
local batches = list(read_batch)
local commit = list(read_commit)[1]
local news, due_added, due_removed, renewed = {}, {}, {}, {}

local function open_partition(batch)
  local name = 'partition:' .. batch.partition
  local fields = { 'version', 'due', 'renewed', 'stamp' }
  for _, entry in ipairs(batch.entries) do
    fields[#fields + 1] = entry.id
  end
  local values = call_batched('HMGET', base .. name, fields)
  local stored = {}
  for i = HEADER_FIELDS + 1, #fields do
    stored[fields[i]] = values[i]
  end
  local due = values[2] or NEVER
  return {
    name = batch.partition, index_name = name, key = base .. name, stored = stored, changes = {},
    version = values[1] or '0', old_due = due, due = due, renewed = values[3], stamp = values[4] or '0',
  }
end

local function revision(value)
  return (struct.unpack('>I8', value))
end

local function put(partition, entry)
  partition.stored[entry.id] = entry.value
  push(partition.changes, entry.id, entry.value)
  if entry.announce then
    push(news, entry.id .. partition.name, entry.value)
  end
end

local function put_newer(partition, entries)
  for _, entry in ipairs(entries) do
    local old = partition.stored[entry.id]
    if not old or revision(old) < revision(entry.value) then
      put(partition, entry)
      if entry.due ~= NEVER and (partition.due == NEVER or entry.due < partition.due) then
        partition.due = entry.due
      end
    end
  end
end

local function move_due(partition, from, to)
  if from ~= to and from ~= NEVER then
    push(due_removed, due_member(partition.name, from))
  end
  if from ~= to and to ~= NEVER then
    push(due_added, 0, due_member(partition.name, to))
  end
end

local function save_partition(partition)
  local renew = is_stale(partition.renewed)
  push(partition.changes, 'version', version, 'due', partition.due, 'stamp', partition.stamp,
       'renewed', renew and now or partition.renewed)
  call_batched('HSET', partition.key, partition.changes)
  if renew then
    redis.call('PEXPIRE', partition.key, lookback)
    redis.call('PEXPIRE', base .. 'blocks:' .. partition.name, lookback)
    push(renewed, now, partition.index_name)
  end
  move_due(partition, partition.old_due, partition.due)
end

local function delete_partition(partition)
  redis.call('DEL', partition.key, base .. 'blocks:' .. partition.name)
  redis.call('ZREM', KEY_INDEX, partition.index_name)
  move_due(partition, partition.old_due, NEVER)
end

local function archive(partition)
  local fields = {}
  for _, entry in ipairs(commit.archive) do
    push(fields, entry.id, entry.value)
  end
  if #fields > 0 then
    local name = 'archive:' .. math.floor(now / DAY) .. ':' .. partition.name
    call_batched('HSET', base .. name, fields)
    redis.call('PEXPIRE', base .. name, lookback)
    push(renewed, now, name)
  end
end

local function write_blocks(partition)
  local key = base .. 'blocks:' .. partition.name
  for _, block in ipairs(commit.blocks) do
    if block.bytes == '' then
      redis.call('HDEL', key, block.id)
    else
      redis.call('HSET', key, block.id, block.bytes)
    end
  end
  if #commit.blocks > 0 then
    redis.call('PEXPIRE', key, lookback)
  end
end

local function note_sightings(sightings)
  local lasts = {}
  for _, sighting in ipairs(sightings) do
    local key = base .. 'hosts:' .. sighting.agent
    redis.call('ZADD', key, 'LT', sighting.first, sighting.host)
    redis.call('PEXPIRE', key, lookback)
    push(lasts, sighting.last, sighting.agent .. '\0' .. sighting.host)
  end
  for first = 1, #lasts, BATCH do
    redis.call('ZADD', SIGHTINGS, 'GT', unpack(lasts, first, math.min(first + BATCH - 1, #lasts)))
  end
end

local function replace_entries(partition, entries)
  call_batched('HDEL', partition.key, commit.removals)
  local removed = {}
  for _, id in ipairs(commit.removals) do
    removed[id] = true
  end
  for _, entry in ipairs(entries) do
    if not removed[entry.id] then
      put(partition, entry)
    end
  end
  partition.stamp = commit.stamp
end

local function is_empty(partition)
  return #partition.changes == 0 and (partition.version == '0'
    or #commit.removals > 0 and redis.call('HLEN', partition.key) <= HEADER_FIELDS)
end

-- Processes replay one after another, so a replayed commit may find a later one in place. It then
-- only fills gaps. Either way the engine must look at the result again.
local function apply_commit(partition, entries)
  archive(partition)
  write_blocks(partition)
  local overtaken = replaying and tonumber(commit.stamp) < tonumber(partition.stamp)
  if overtaken then
    put_newer(partition, entries)
  else
    replace_entries(partition, entries)
  end
  partition.due = replaying and AT_ONCE or commit.next_due
  if commit.listed_due ~= partition.old_due then -- left behind by a partition that expired
    move_due(partition, commit.listed_due, NEVER)
  end
  if is_empty(partition) then
    delete_partition(partition)
  else
    save_partition(partition)
  end
  write_documents(commit.documents, overtaken)
  note_sightings(commit.sightings)
  post(delivered and {} or commit.messages)
end

-- Ids follow the callers' time, so that a new process can start `max_lateness` back.
local function announce()
  local time, serial = (meta.news or '0-0'):match('(%d+)-(%d+)')
  time = math.max(now, tonumber(time))
  for first = 1, #news, BATCH do
    serial = serial + 1
    redis.call('XADD', NEWS, 'MINID', '~', math.max(now - news_span, 0), time .. '-' .. serial,
               unpack(news, first, math.min(first + BATCH - 1, #news)))
  end
  if not meta.news then
    redis.call('PEXPIRE', NEWS, lookback)
  end
  set_meta('news', time .. '-' .. serial)
end

local applied = tonumber((meta[writer] or '0'):match('%d+'))
if sequence <= applied then
  return finish('repeat') -- held up on a connection that the caller has given up on
elseif applied < last_applied then
  return finish('behind')
end
local own = commit and open_partition(batches[1])
if own and not replaying then
  if own.version ~= commit.version then
    return finish('conflict')
  elseif #commit.messages > 0 and outbox_is_full() then
    return finish('full')
  end
end

if not meta.tended then
  tend()
end
local versions_before = {}
for i, batch in ipairs(batches) do
  local partition = i == 1 and own or open_partition(batch)
  if partition == own then
    apply_commit(partition, batch.entries)
  elseif batch.postponement then
    if batch.postponement.version == partition.version then
      partition.due = batch.postponement.due
      save_partition(partition)
    end
  else
    put_newer(partition, batch.entries)
    if #partition.changes > 0 then
      save_partition(partition)
    end
  end
  versions_before[i] = (partition == own or #partition.changes > 0) and partition.version
end
call_batched('ZREM', DUE, due_removed)
call_batched('ZADD', DUE, due_added)
call_batched('ZADD', KEY_INDEX, renewed)
if #news > 0 then
  announce()
end
tend() -- last, so that it cannot take away what this write was based on
set_meta('writes', tonumber(meta.writes or 0) + 1)
if meta.layout == '1' then -- the first release would misread what was just written
  set_meta('layout', LAYOUT)
end
set_meta('lookback', lookback)
set_meta(writer, sequence .. ' ' .. now)
return finish('done', versions_before)
