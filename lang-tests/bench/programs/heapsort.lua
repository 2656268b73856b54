local function sift(xs, at, size)
  local child = 2 * at
  if child > size then return end
  if child < size and xs[child + 1] > xs[child] then child = child + 1 end
  if xs[child] > xs[at] then
    xs[at], xs[child] = xs[child], xs[at]
    return sift(xs, child, size)
  end
end
local function sort(xs)
  for at = math.floor(#xs / 2), 1, -1 do sift(xs, at, #xs) end
  for last = #xs, 2, -1 do
    xs[1], xs[last] = xs[last], xs[1]
    sift(xs, 1, last - 1)
  end
end
local total, seed = 0, 1
for round = 1, 200 do
  local xs = {}
  for i = 1, 10000 do
    seed = seed * 48271 % 2147483647
    xs[i] = seed % 1000000
  end
  sort(xs)
  total = total + xs[round + 1]
end
print(total)
