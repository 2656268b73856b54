local function steps(n, memo)
  local known = memo[n]
  if known then return known end
  local count = 1 + steps(n % 2 == 0 and n / 2 or 3 * n + 1, memo)
  memo[n] = count
  return count
end
local function total(limit)
  local memo, sum = { [1] = 0 }, 0
  for n = 1, limit do sum = sum + steps(n, memo) end
  return sum
end
local check = 0
for round = 1, 50 do check = check + total(100000 + round) end
print(check)
