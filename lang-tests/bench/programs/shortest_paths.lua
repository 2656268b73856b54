local function close(distance)
  local n = #distance
  for k = 1, n do
    for i = 1, n do
      for j = 1, n do
        if distance[i][k] + distance[k][j] < distance[i][j] then
          distance[i][j] = distance[i][k] + distance[k][j]
        end
      end
    end
  end
end
local total, seed = 0, 1
for _ = 1, 100 do
  local distance = {}
  for i = 1, 96 do
    local row = {}
    for j = 1, 96 do row[j] = math.huge end
    for edge = 1, 4 do
      seed = seed * 48271 % 2147483647
      row[(i - 1 + edge * edge) % 96 + 1] = 1 + seed % 50
    end
    distance[i] = row
  end
  close(distance)
  total = total + distance[1][96]
end
print(total)
