local byte = string.byte
local STAR, ANY = byte("*"), byte("?")
local function matches(pattern, p, text, t)
  if p > #pattern then return t > #text end
  local wanted = byte(pattern, p)
  if wanted == STAR then
    if matches(pattern, p + 1, text, t) then return true end
    if t > #text then return false end
    return matches(pattern, p, text, t + 1)
  end
  if t > #text or (wanted ~= ANY and wanted ~= byte(text, t)) then return false end
  return matches(pattern, p + 1, text, t + 1)
end
local letters, count, seed = {"a", "b", "c"}, 0, 1
for _ = 1, 100000 do
  local parts = {}
  for i = 1, 24 do
    seed = seed * 48271 % 2147483647
    parts[i] = letters[seed % 3 + 1]
  end
  if matches("*a*b?c*ab*c", 1, table.concat(parts), 1) then count = count + 1 end
end
print(count)
