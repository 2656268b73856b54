local function merge(a, b)
  local out, i, j, n = {}, 1, 1, 0
  while i <= #a and j <= #b do
    n = n + 1
    if a[i] <= b[j] then out[n] = a[i]; i = i + 1 else out[n] = b[j]; j = j + 1 end
  end
  table.move(a, i, #a, n + 1, out)
  return table.move(b, j, #b, #out + 1, out)
end
local function sort(xs)
  if #xs <= 1 then return xs end
  local middle = math.floor(#xs / 2)
  return merge(sort(table.move(xs, 1, middle, 1, {})), sort(table.move(xs, middle + 1, #xs, 1, {})))
end
local check, seed = 0, 7
for _ = 1, 20 do
  local xs = {}
  for i = 1, 40000 do
    seed = seed * 48271 % 2147483647
    xs[i] = seed % 100000
  end
  for _, x in ipairs(sort(xs)) do check = (check * 31 + x) % 1000000007 end
end
print(string.format("%d", check))
