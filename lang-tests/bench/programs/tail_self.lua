local function add(a, b)
  if a == 0 then return b end
  return add(a - 1, b + 1)
end
print(add(200000000, 0))
