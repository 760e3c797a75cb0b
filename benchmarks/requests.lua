-- Posts the lines of a file in turn. Each request has a new number in place of a mark, which
-- stands in its X-Request-ID and in some of its links' hosts.
local requests, sent, first_number = {}, 0, 0

function init(arguments)
  local file, mark = arguments[1], arguments[2]
  first_number = tonumber(arguments[3])
  for body in io.lines(file) do
    local headers = {
      ["Content-Type"] = "application/json",
      ["X-Request-ID"] = mark .. "-7d1c-4b6e-9a52-3f08c4e1b7d9",
    }
    local pieces = {}
    for piece in (wrk.format("POST", nil, headers, body) .. mark):gmatch("(.-)" .. mark) do
      table.insert(pieces, piece)
    end
    table.insert(requests, pieces)
  end
end

function request()
  sent = sent + 1
  return table.concat(requests[sent % #requests + 1], string.format("%08x", first_number + sent))
end

function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50),
    e.connect + e.read + e.write + e.status + e.timeout)
end
