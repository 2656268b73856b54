local max = math.max
local function letters(n, seed)
  local xs = {}
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    xs[i] = seed % 4
  end
  return xs
end
local function lcs(a, b)
  local t = {}
  for i = 1, #a + 1 do
    local row = {}
    for j = 1, #b + 1 do row[j] = 0 end
    t[i] = row
  end
  for i = 1, #a do
    for j = 1, #b do
      if a[i] == b[j] then
        t[i + 1][j + 1] = t[i][j] + 1
      else
        t[i + 1][j + 1] = max(t[i][j + 1], t[i + 1][j])
      end
    end
  end
  return t[#a + 1][#b + 1]
end
local total = 0
for round = 1, 30 do total = total + lcs(letters(1000, round), letters(1000, round + 100)) end
print(total)
