local function zeros(n)
  local list = {}
  for i = 1, n do list[i] = 0 end
  return list
end
local function part(list, skipped, count)
  local copy = {}
  for i = 1, count do copy[i] = list[skipped + i] end
  return copy
end
local function add_into(sum, terms, shift, sign)
  for i = 1, #terms do sum[i + shift] = sum[i + shift] + sign * terms[i] end
  return sum
end
local function multiply(a, b)
  local n = #a
  local result = zeros(2 * n)
  if n <= 4 then
    for i = 1, n do
      for j = 1, n do result[i + j - 1] = result[i + j - 1] + a[i] * b[j] end
    end
    return result
  end
  local half = math.floor(n / 2)
  local low = multiply(part(a, 0, half), part(b, 0, half))
  local high = multiply(part(a, half, half), part(b, half, half))
  local both = multiply(add_into(part(a, 0, half), part(a, half, half), 0, 1),
                        add_into(part(b, 0, half), part(b, half, half), 0, 1))
  add_into(add_into(both, low, 0, -1), high, 0, -1)
  return add_into(add_into(add_into(result, low, 0, 1), both, half, 1), high, n, 1)
end
local total, seed = 0, 1
for round = 1, 200 do
  local a, b = {}, {}
  for i = 1, 1024 do
    seed = seed * 48271 % 2147483647
    a[i], b[i] = seed % 19 - 9, seed % 23 - 11
  end
  total = total + multiply(a, b)[1001 + round]
end
print(string.format("%d", total))
