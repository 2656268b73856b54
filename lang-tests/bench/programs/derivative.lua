local function sum(a, b)
  if a == 0 then return b end
  if b == 0 then return a end
  return {operator = "+", left = a, right = b}
end
local function product(a, b)
  if a == 0 or b == 0 then return 0 end
  if a == 1 then return b end
  if b == 1 then return a end
  return {operator = "*", left = a, right = b}
end
local function derive(e)
  if type(e) == "number" then return 0 end
  if e == "x" then return 1 end
  if e.operator == "+" then return sum(derive(e.left), derive(e.right)) end
  return sum(product(derive(e.left), e.right), product(e.left, derive(e.right)))
end
local function value(e, x)
  if type(e) == "number" then return e end
  if e == "x" then return x end
  if e.operator == "+" then return value(e.left, x) + value(e.right, x) end
  return value(e.left, x) * value(e.right, x)
end
local total = 0
for round = 1, 3000 do
  local e = 1
  for root = 1, 7 do e = product(e, sum("x", root)) end
  for _ = 1, 4 do e = derive(e) end
  total = total + value(e, round % 10)
end
print(string.format("%d", total))
