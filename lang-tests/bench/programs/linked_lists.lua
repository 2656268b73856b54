local function range(first, last)
  if first > last then return nil end
  return {head = first, tail = range(first + 1, last)}
end
local function map(f, xs)
  if xs == nil then return nil end
  return {head = f(xs.head), tail = map(f, xs.tail)}
end
local function filter(keep, xs)
  if xs == nil then return nil end
  if keep(xs.head) then return {head = xs.head, tail = filter(keep, xs.tail)} end
  return filter(keep, xs.tail)
end
local function fold(f, acc, xs)
  if xs == nil then return acc end
  return fold(f, f(acc, xs.head), xs.tail)
end
local function score(k)
  local squares = map(function(x) return x * x + k end, range(1, 1000))
  return fold(function(a, b) return a + b end, 0, filter(function(x) return x % 3 ~= 0 end, squares))
end
local total = 0
for k = 1, 5000 do total = total + score(k) end
print(string.format("%.0f", total))
