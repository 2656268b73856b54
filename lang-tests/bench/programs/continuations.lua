local function fib(n, k)
  if n < 2 then return k(n) end
  return fib(n - 1, function(a)
    return fib(n - 2, function(b) return k(a + b) end)
  end)
end
print(fib(33, function(v) return v end))
