local states
local function one(n, acc)
  if n == 0 then return acc end
  return states[n % 3 + 1](n - 1, acc + 1)
end
local function two(n, acc)
  if n == 0 then return acc end
  return states[n % 3 + 1](n - 1, acc + 2)
end
local function five(n, acc)
  if n == 0 then return acc end
  return states[n % 3 + 1](n - 1, acc + 5)
end
states = { one, two, five }
print(one(80000000, 0))
