local function find(parent, x)
  if parent[x] ~= x then parent[x] = find(parent, parent[x]) end
  return parent[x]
end
local function components(n, seed)
  local parent, size, count = {}, {}, n
  for i = 1, n do parent[i], size[i] = i, 1 end
  for _ = 1, n do
    seed = seed * 48271 % 2147483647
    local a = find(parent, seed % n + 1)
    seed = seed * 48271 % 2147483647
    local b = find(parent, seed % n + 1)
    if a ~= b then
      if size[a] < size[b] then a, b = b, a end
      parent[b] = a
      size[a] = size[a] + size[b]
      count = count - 1
    end
  end
  return count
end
local total = 0
for round = 1, 300 do total = total + components(20000, round) end
print(string.format("%d", total))
