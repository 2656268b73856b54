local function sum(n)
  if n == 0 then return 0 end
  return n + sum(n - 1)
end
local total = 0
for i = 1, 1500 do total = total + sum(50000 - i) end
print(total)
