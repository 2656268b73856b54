local function by_digit(xs, unit)
  local counts, sorted = {[0] = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, {}
  for i = 1, #xs do
    local digit = math.floor(xs[i] / unit) % 10
    counts[digit], sorted[i] = counts[digit] + 1, 0
  end
  for digit = 1, 9 do counts[digit] = counts[digit] + counts[digit - 1] end
  for i = #xs, 1, -1 do
    local digit = math.floor(xs[i] / unit) % 10
    sorted[counts[digit]] = xs[i]
    counts[digit] = counts[digit] - 1
  end
  return sorted
end
local function sort(xs, unit)
  if unit > 100000 then return xs end
  return sort(by_digit(xs, unit), unit * 10)
end
local total, seed = 0, 1
for round = 1, 500 do
  local xs = {}
  for i = 1, 10000 do
    seed = seed * 48271 % 2147483647
    xs[i] = seed % 1000000
  end
  total = total + sort(xs, 1)[round + 1]
end
print(string.format("%d", total))
