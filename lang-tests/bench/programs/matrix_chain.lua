local huge = math.huge
local function cheapest(sizes, known, i, j)
  if known[i][j] < huge then return known[i][j] end
  if i == j then known[i][j] = 0 end
  for k = i, j - 1 do
    local cost = cheapest(sizes, known, i, k) + cheapest(sizes, known, k + 1, j) + sizes[i] * sizes[k + 1] * sizes[j + 1]
    if cost < known[i][j] then known[i][j] = cost end
  end
  return known[i][j]
end
local total, seed = 0, 1
for _ = 1, 100 do
  local sizes, known = {}, {}
  for i = 1, 101 do
    seed = seed * 48271 % 2147483647
    sizes[i], known[i] = 5 + seed % 60, {}
    for j = 1, 100 do known[i][j] = huge end
  end
  total = total + cheapest(sizes, known, 1, 100)
end
print(string.format("%d", total))
