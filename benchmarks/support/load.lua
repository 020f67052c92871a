-- For wrk. Each request is one of the prepared ones, from a new address and with a new view.
local agents, bodies, count, networks, first = {}, {}, 0, 0, 11 * 65536

local ffi = require("ffi")
ffi.cdef("int gettimeofday(long *time, void *zone);")
local clock = ffi.new("long[2]")

local function now_ms()
  ffi.C.gettimeofday(clock, nil)
  return tonumber(clock[0]) * 1000 + tonumber(clock[1]) / 1000
end

-- Each request waits for its turn. After a stall, up to a second's requests are made up for.
local function pace(per_second)
  local due = now_ms()
  return function()
    local now = now_ms()
    due = math.max(due, now - 1000) + 1000 / per_second
    return math.max(0, math.floor(due - now))
  end
end

function init(args)
  for line in io.lines(args[1]) do
    local agent, body = line:match("^(.-)\t{(.*)$")
    agents[#agents + 1] = "POST /api/v1/ingest HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\nUser-Agent: "
      .. agent .. "\r\nContent-Length: " .. (#body + 23) .. "\r\nX-Forwarded-For: "
    bodies[#bodies + 1] = body
  end
  networks, count = tonumber(args[2]), tonumber(args[3])
  if tonumber(args[4]) > 0 then delay = pace(tonumber(args[4])) end
end

function request()
  count = count + 1
  local pick = count % #agents + 1
  -- Some networks are far busier than others, and those are spread over the whole range.
  local network = first + math.floor(networks ^ math.random()) * 7919 % networks
  return string.format('%s%d.%d.%d.%d\r\n\r\n{"view":"%012x",%s', agents[pick], math.floor(network / 65536),
    math.floor(network / 256) % 256, network % 256, math.random(254), count, bodies[pick])
end

function done(summary)
  local errors = summary.errors
  io.write(string.format("%d %d %d\n", summary.requests,
    errors.status + errors.connect + errors.read + errors.write, summary.duration))
end
