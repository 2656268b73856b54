local function escape_time(cr, ci)
  local x, y, n = 0.0, 0.0, 0
  while n < 200 and x * x + y * y <= 4.0 do
    x, y = x * x - y * y + cr, 2.0 * x * y + ci
    n = n + 1
  end
  return n
end
local function plot(size)
  local total = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      total = total + escape_time(2.0 * column / size - 1.5, 2.0 * row / size - 1.0)
    end
  end
  return total
end
print(plot(800))
