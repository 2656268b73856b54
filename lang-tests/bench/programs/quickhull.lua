local function side(a, b, p)
  return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)
end
local function corners(points, a, b)
  local outside, farthest, most = {}, nil, 0.0
  for i = 1, #points do
    local p = points[i]
    local distance = side(a, b, p)
    if distance > 0.0 then
      outside[#outside + 1] = p
      if distance > most then farthest, most = p, distance end
    end
  end
  if farthest == nil then return 1 end
  return corners(outside, a, farthest) + corners(outside, farthest, b)
end
local west, east = {x = -1.0, y = 0.5}, {x = 2.0, y = 0.5}
local total, seed = 0, 1
for _ = 1, 1500 do
  local points = {}
  for i = 1, 4000 do
    seed = seed * 48271 % 2147483647
    points[i] = {x = seed % 10007 / 10007, y = seed % 9973 / 9973}
  end
  total = total + corners(points, west, east) + corners(points, east, west)
end
print(total)
