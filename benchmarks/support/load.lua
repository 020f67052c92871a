-- For wrk. Each request is one of the prepared ones, from a new address and with a new view.
local agents, bodies, count, networks, first = {}, {}, 0, 0, 11 * 65536

function init(args)
  for line in io.lines(args[1]) do
    local agent, body = line:match("^(.-)\t{(.*)$")
    agents[#agents + 1] = "POST /api/v1/ingest HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\nUser-Agent: "
      .. agent .. "\r\nContent-Length: " .. (#body + 23) .. "\r\nX-Forwarded-For: "
    bodies[#bodies + 1] = body
  end
  networks, count = tonumber(args[2]), tonumber(args[3])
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
  io.write(string.format("answered %d failed %d\n", summary.requests,
    errors.status + errors.connect + errors.read + errors.write))
end
