local function build(height)
  if height == 0 then return { left = nil, right = nil } end
  return { left = build(height - 1), right = build(height - 1) }
end
local function size(tree)
  if tree.left == nil then return 1 end
  return 1 + size(tree.left) + size(tree.right)
end
local kept, total = build(16), 0
for round = 1, 400 do total = total + size(build(10 + round % 6)) end
print(total + size(kept))
