local total, hits = 0, 0
for i = 1, 10000 do
  local j = 0
  while j < 10000 do
    total = total + (i + j)
    if total > 1000000 then
      total = total - 1000000
      hits = hits + 1
    end
    j = j + 1
  end
end
print(total + hits)
