local floor = math.floor
local function pile_for(tops, card, low, high)
  if low == high then return low end
  local middle = floor((low + high) / 2)
  if tops[middle] < card then return pile_for(tops, card, middle + 1, high) end
  return pile_for(tops, card, low, middle)
end
local total, seed = 0, 1
for _ = 1, 500 do
  local tops = {}
  for _ = 1, 10000 do
    seed = seed * 48271 % 2147483647
    local card = seed % 1000000
    tops[pile_for(tops, card, 1, #tops + 1)] = card
  end
  total = total + #tops
end
print(total)
