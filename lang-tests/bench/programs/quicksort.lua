local function sort(a, lo, hi)
  if lo >= hi then return end
  local pivot, i = a[hi], lo
  for j = lo, hi - 1 do
    if a[j] < pivot then
      a[i], a[j] = a[j], a[i]
      i = i + 1
    end
  end
  a[i], a[hi] = a[hi], a[i]
  sort(a, lo, i - 1)
  return sort(a, i + 1, hi)
end
local function main(n)
  local a, seed = {}, 1
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    a[i] = seed
  end
  sort(a, 1, n)
  local check = 0
  for i = 1, n do check = (check * 31 + a[i]) % 1000000007 end
  return check
end
print(main(2000000))
