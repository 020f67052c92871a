-- The Redis buffer's operations, each of them atomic. ARGV starts with the keys' prefix and the operation's name.
--
--   stream:N   a shard's hits            batch:N   its latest batch, unfinished while it has a last_id
--   bytes      the size of all hits      lease:N   the one holder that may store its hits
--   writers    the writers that live     aside     hits that can never be stored

local prefix, operation = ARGV[1], ARGV[2]
local bytes = prefix .. 'bytes'
local operations = {}

local function key(kind, shard)
  return prefix .. kind .. ':' .. shard
end

local function now_us()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function holds(shard, holder)
  return redis.call('GET', key('lease', shard)) == holder
end

-- Shards and hits alternate after the limit. With none, it only tells whether hits would be taken.
function operations.append(limit)
  if tonumber(redis.call('GET', bytes) or 0) >= tonumber(limit) then
    return 0
  end
  local size = 0
  for at = 4, #ARGV, 2 do
    redis.call('XADD', key('stream', ARGV[at]), '*', 'hit', ARGV[at + 1])
    size = size + #ARGV[at + 1]
  end
  if size > 0 then
    redis.call('INCRBY', bytes, size)
  end
  return 1
end

function operations.count(shards)
  local total = 0
  for shard = 0, shards - 1 do
    total = total + redis.call('XLEN', key('stream', shard))
  end
  return total
end

-- Answers with nothing, or with the number, the token, whether more hits wait, and the hits.
function operations.take(shard, holder, token, most_hits, most_bytes)
  if not holds(shard, holder) then
    return redis.error_reply('LOST')
  end
  local stream, batch = key('stream', shard), key('batch', shard)
  local number, old_token, last_id = unpack(redis.call('HMGET', batch, 'number', 'token', 'last_id'))
  local reply, size, reached = { 0, 0, 0 }, 0, '0-0'
  repeat
    local entries = redis.call('XRANGE', stream, '(' .. reached, last_id or '+', 'COUNT', 100)
    for _, entry in ipairs(entries) do
      reached, reply[#reply + 1], size = entry[1], entry[2][2], size + #entry[2][2]
    end
  until #entries < 100 or not last_id and (#reply - 3 >= tonumber(most_hits) or size >= tonumber(most_bytes))
  if last_id then
    token = old_token
  elseif #reply == 3 then
    return {}
  else
    -- From the clock, so that the numbers go on rising in a buffer that was started anew.
    number = string.format('%.0f', math.max((number or 0) + 1, now_us()))
    redis.call('HSET', batch, 'number', number, 'token', token, 'last_id', reached, 'bytes', size)
  end
  reply[1], reply[2], reply[3] = number, token, redis.call('XLEN', stream) > #reply - 3 and 1 or 0
  return reply
end

function operations.is_done(shard, holder, step)
  if not holds(shard, holder) then
    return redis.error_reply('LOST')
  end
  return redis.call('HEXISTS', key('batch', shard), 'done:' .. step)
end

-- A step is done whoever did it, so this asks for the batch's token and not for the lease.
function operations.mark_done(shard, token, step)
  if redis.call('HGET', key('batch', shard), 'token') == token then
    redis.call('HSET', key('batch', shard), 'done:' .. step, 1)
  end
end

function operations.finish(shard, holder, token)
  if not holds(shard, holder) then
    return redis.error_reply('LOST')
  end
  local stream, batch = key('stream', shard), key('batch', shard)
  local number, current, last_id, size = unpack(redis.call('HMGET', batch, 'number', 'token', 'last_id', 'bytes'))
  if current == token then
    local ms, sequence = string.match(last_id, '(%d+)-(%d+)')
    redis.call('XTRIM', stream, 'MINID', ms .. '-' .. (sequence + 1))
    redis.call('DECRBY', bytes, size)
    redis.call('DEL', batch)
    redis.call('HSET', batch, 'number', number)
  end
end

-- The hits follow the reason. They have a quarter of the buffer's limit, so that they never crowd out new ones.
function operations.set_aside(limit, reason)
  for at = 5, #ARGV do
    redis.call('XADD', prefix .. 'aside', '*', 'reason', reason, 'hit', ARGV[at])
  end
  while (redis.call('MEMORY', 'USAGE', prefix .. 'aside') or 0) > limit / 4 do
    local kept = math.floor(redis.call('XLEN', prefix .. 'aside') * 0.9)
    redis.call('XTRIM', prefix .. 'aside', 'MAXLEN', kept)
    if kept == 0 then
      break
    end
  end
end

function operations.read_aside(after, count)
  return redis.call('XRANGE', prefix .. 'aside', '(' .. after, '+', 'COUNT', count)
end

-- The ids have spaces between them. Shards and hits follow, as for append.
function operations.release_aside(ids)
  for id in string.gmatch(ids, '%S+') do
    redis.call('XDEL', prefix .. 'aside', id)
  end
  operations.append(math.huge)
end

-- `how` is free (only if nobody holds it), own (only if the holder does) or any.
function operations.lease(shard, holder, ms, how)
  local current = redis.call('GET', key('lease', shard))
  if how == 'free' and current or how == 'own' and current ~= holder then
    return 0
  end
  redis.call('SET', key('lease', shard), holder, 'PX', ms)
  return 1
end

function operations.release(shard, holder)
  if holds(shard, holder) then
    redis.call('DEL', key('lease', shard))
  end
end

-- Notes that a writer lives for so many ms more, and answers with the number of those that do.
function operations.enrol(writer, ms)
  local now = math.floor(now_us() / 1000)
  redis.call('ZADD', prefix .. 'writers', now + ms, writer)
  redis.call('ZREMRANGEBYSCORE', prefix .. 'writers', '-inf', now)
  return redis.call('ZCARD', prefix .. 'writers')
end

return operations[operation](ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7])
