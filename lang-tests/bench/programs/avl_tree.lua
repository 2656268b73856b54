local max = math.max
local function height(node) return node and node.height or 0 end
local function measured(node)
  node.height = 1 + max(height(node.left), height(node.right))
  return node
end
local function turn_right(node)
  local top = node.left
  node.left = top.right
  top.right = measured(node)
  return measured(top)
end
local function turn_left(node)
  local top = node.right
  node.right = top.left
  top.left = measured(node)
  return measured(top)
end
local function insert(node, key)
  if not node then return {key = key, height = 1, left = false, right = false} end
  if key < node.key then node.left = insert(node.left, key) else node.right = insert(node.right, key) end
  local lean = height(node.left) - height(node.right)
  if lean > 1 then
    if key >= node.left.key then node.left = turn_left(node.left) end
    return turn_right(node)
  elseif lean < -1 then
    if key < node.right.key then node.right = turn_right(node.right) end
    return turn_left(node)
  end
  return measured(node)
end
local total, seed = 0, 1
for _ = 1, 300 do
  local root = false
  for _ = 1, 5000 do
    seed = seed * 48271 % 2147483647
    root = insert(root, seed)
  end
  total = total + root.height + root.key % 1000
end
print(total)
