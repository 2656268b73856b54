local function search(gaps, visited, here, left, so_far, best)
  if so_far >= best then return best end
  if left == 0 then return math.min(best, so_far + gaps[here][1]) end
  for town = 2, #gaps do
    if not visited[town] then
      visited[town] = true
      best = search(gaps, visited, town, left - 1, so_far + gaps[here][town], best)
      visited[town] = false
    end
  end
  return best
end
local towns, gaps, visited, seed = {}, {}, {}, 1
for i = 1, 13 do
  seed = seed * 48271 % 2147483647
  towns[i], visited[i] = {x = seed % 1000, y = seed % 997}, false
end
for i, a in ipairs(towns) do
  gaps[i] = {}
  for j, b in ipairs(towns) do gaps[i][j] = math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end
end
print(string.format("%d", math.floor(search(gaps, visited, 1, 12, 0, math.huge))))
