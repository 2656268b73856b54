local function insert(tree, key)
  if tree == nil then return { key = key } end
  if key < tree.key then return { key = tree.key, left = insert(tree.left, key), right = tree.right } end
  if key > tree.key then return { key = tree.key, left = tree.left, right = insert(tree.right, key) } end
  return tree
end
local function total(tree, level)
  if tree == nil then return 0 end
  return level + total(tree.left, level + 1) + total(tree.right, level + 1)
end
local function grow(n, seed)
  local tree
  for _ = 1, n do
    seed = seed * 48271 % 2147483647
    tree = insert(tree, seed % 1000000)
  end
  return tree
end
local check = 0
for round = 1, 20 do check = check + total(grow(20000, round), 1) end
print(check)
