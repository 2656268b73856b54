local function by_table(coins, amount)
  local ways = {[0] = 1}
  for sum = 1, amount do ways[sum] = 0 end
  for _, coin in ipairs(coins) do
    for sum = coin, amount do ways[sum] = (ways[sum] + ways[sum - coin]) % 1000000007 end
  end
  return ways[amount]
end
local function by_recursion(coins, kinds, amount)
  if amount == 0 then return 1 end
  if amount < 0 or kinds == 0 then return 0 end
  return by_recursion(coins, kinds - 1, amount) + by_recursion(coins, kinds, amount - coins[kinds])
end
local coins = {1, 2, 5, 10, 20, 50, 100, 200}
local total = by_recursion(coins, 8, 320)
for amount = 10000, 10300 do total = total + by_table(coins, amount) end
print(string.format("%d", total))
