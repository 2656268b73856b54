local function counter(count)
  return function()
    count = count + 1
    return count
  end
end
local function compose(f, g)
  return function(x) return f(g(x)) end
end
local function fold(xs, acc, f)
  for i = 1, #xs do acc = f(acc, xs[i]) end
  return acc
end
local function round(i, xs)
  local next = counter(i)
  local scale = compose(function(x) return x + i end, function(x) return x * 3 end)
  return fold(xs, 0, function(acc, x) return acc + scale(x) + next() end)
end
local total, digits = 0, { 3, 1, 4, 1 }
for i = 1, 2000000 do total = total + round(i, digits) end
print(total)
