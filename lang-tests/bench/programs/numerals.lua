local values = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
local signs = {"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"}
local worth = {M = 1000, D = 500, C = 100, L = 50, X = 10, V = 5, I = 1}
local function write(n, i)
  if n == 0 then return "" end
  if n < values[i] then return write(n, i + 1) end
  return signs[i] .. write(n - values[i], i)
end
local function read(s)
  if s == "" then return 0 end
  local first = worth[s:sub(1, 1)]
  if #s > 1 and first < worth[s:sub(2, 2)] then return read(s:sub(2)) - first end
  return read(s:sub(2)) + first
end
local total = 0
for round = 1, 200 do
  for n = round, 3999 do total = total + read(write(n, 1)) end
end
print(string.format("%d", total))
