local abs = math.abs
local function refine(f, a, fa, b, fb, fm, whole, tolerance)
  local m = (a + b) / 2
  local fl, fr = f((a + m) / 2), f((m + b) / 2)
  local left = (m - a) / 6 * (fa + 4 * fl + fm)
  local right = (b - m) / 6 * (fm + 4 * fr + fb)
  if abs(left + right - whole) <= tolerance then return left + right end
  return refine(f, a, fa, m, fm, fl, left, tolerance / 2) + refine(f, m, fm, b, fb, fr, right, tolerance / 2)
end
local function integral(f, a, b)
  local fa, fm, fb = f(a), f((a + b) / 2), f(b)
  return refine(f, a, fa, b, fb, fm, (b - a) / 6 * (fa + 4 * fm + fb), 1e-10)
end
local function peak(width)
  return function(x) return 1 / (1 + width * x * x) end
end
local total = 0.0
for k = 1, 6000 do total = total + integral(peak(k), -1.0, 2.0) end
print(string.format("%d", math.floor(total * 1000)))
