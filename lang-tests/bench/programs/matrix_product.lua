local function matrix(n, scale)
  local rows = {}
  for i = 0, n - 1 do
    local row = {}
    for j = 0, n - 1 do row[j + 1] = scale * (i - j) / (i + j + 1) end
    rows[i + 1] = row
  end
  return rows
end
local function product(a, b)
  local n, c = #a, {}
  for i = 1, n do
    local row = {}
    for j = 1, n do
      local sum = 0
      for k = 1, n do sum = sum + a[i][k] * b[k][j] end
      row[j] = sum
    end
    c[i] = row
  end
  return c
end
local total = 0
for round = 1, 30 do total = total + product(matrix(150, 1.5), matrix(150, round + 0.5))[round + 1][101] end
print(string.format("%d", math.floor(total * 1000)))
