local sqrt = math.sqrt
local function simulate(count, steps)
  local masses = {}
  for i = 1, count do masses[i] = { x = i / count, y = 1.0, vx = 0.0, vy = 0.5 } end
  for _ = 1, steps do
    for i = 1, #masses do
      local m = masses[i]
      local length = sqrt(m.x * m.x + m.y * m.y)
      local pull = 0.01 * (1.0 - length) / length
      m.vx = m.vx + pull * m.x
      m.vy = m.vy + pull * m.y
      m.x = m.x + 0.01 * m.vx
      m.y = m.y + 0.01 * m.vy
    end
  end
  local total = 0.0
  for _, m in ipairs(masses) do total = total + (m.x * m.x + m.y * m.y) end
  return math.floor(total * 1000.0)
end
print(simulate(100, 150000))
