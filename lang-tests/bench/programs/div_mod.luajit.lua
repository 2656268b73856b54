local floor = math.floor
local function digit_sum(n)
  local sum = 0
  while n > 0 do
    sum = sum + n % 10
    n = floor(n / 10)
  end
  return sum
end
local function gcd(a, b)
  if b == 0 then return a end
  return gcd(b, a % b)
end
local function main(n)
  local total = 0
  for i = 1, n do total = total + digit_sum(i) + gcd(i, 720720) end
  return total
end
print(main(6000000))
