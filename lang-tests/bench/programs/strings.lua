local function listing(first, count)
  local parts = {}
  for i = first, first + count - 1 do parts[#parts + 1] = "item " .. i end
  return table.concat(parts, ", ")
end
local byte, seven = string.byte, string.byte("7")
local function sevens(text)
  local count = 0
  for i = 1, #text do
    if byte(text, i) == seven then count = count + 1 end
  end
  return count
end
local total = 0
for round = 1, 3000 do
  local text = listing(round * 1000, 1000)
  total = total + #text + sevens(text)
end
print(total)
