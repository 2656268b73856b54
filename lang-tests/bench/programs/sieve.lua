local function count_primes(n)
  local prime, count = {}, 0
  for i = 1, n do prime[i] = true end
  for i = 2, n do
    if prime[i] then
      count = count + 1
      for j = i * i, n, i do prime[j] = false end
    end
  end
  return count
end
local total = 0
for round = 1, 200 do total = total + count_primes(200000 + round) end
print(total)
