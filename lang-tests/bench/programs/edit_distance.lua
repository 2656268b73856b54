local byte, min = string.byte, math.min
local function word(length, seed)
  local letters = {}
  for i = 1, length do
    seed = seed * 48271 % 2147483647
    letters[i] = ("acgt"):sub(seed % 4 + 1, seed % 4 + 1)
  end
  return table.concat(letters)
end
local function distance(s, t)
  local previous = {}
  for j = 0, #t do previous[j + 1] = j end
  for i = 1, #s do
    local current = {i}
    for j = 1, #t do
      local cost = byte(s, i) == byte(t, j) and 0 or 1
      current[j + 1] = min(previous[j + 1] + 1, current[j] + 1, previous[j] + cost)
    end
    previous = current
  end
  return previous[#t + 1]
end
local total = 0
for round = 1, 150 do total = total + distance(word(300, round), word(320, round + 1000)) end
print(string.format("%d", total))
