local function minor(rows, column)
  local result, size = {}, #rows
  for r = 2, size do
    local from, row = rows[r], {}
    for c = 1, column - 1 do row[c] = from[c] end
    for c = column + 1, size do row[c - 1] = from[c] end
    result[r - 1] = row
  end
  return result
end
local function determinant(rows)
  if #rows == 1 then return rows[1][1] end
  local total, sign = 0, 1
  for column = 1, #rows do
    total = total + sign * rows[1][column] * determinant(minor(rows, column))
    sign = -sign
  end
  return total
end
local total, seed = 0, 1
for _ = 1, 40 do
  local rows = {}
  for r = 1, 8 do
    rows[r] = {}
    for c = 1, 8 do
      seed = seed * 48271 % 2147483647
      rows[r][c] = seed % 9 - 4
    end
  end
  total = total + determinant(rows)
end
print(total)
