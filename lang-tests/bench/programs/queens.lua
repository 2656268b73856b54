local function place(row, n, column, rising, falling)
  if row == n then return 1 end
  local count = 0
  for c = 1, n do
    if not (column[c] or rising[row + c] or falling[row - c + n + 1]) then
      column[c], rising[row + c], falling[row - c + n + 1] = true, true, true
      count = count + place(row + 1, n, column, rising, falling)
      column[c], rising[row + c], falling[row - c + n + 1] = false, false, false
    end
  end
  return count
end
local function flags(n)
  local xs = {}
  for i = 1, n do xs[i] = false end
  return xs
end
local total = 0
for _ = 1, 5 do total = total + place(0, 12, flags(12), flags(24), flags(24)) end
print(total)
