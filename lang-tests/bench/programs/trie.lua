local function insert(node, word)
  for i = 1, #word do
    local letter = word:sub(i, i)
    if not node.children[letter] then node.children[letter] = {count = 0, children = {}} end
    node = node.children[letter]
  end
  node.count = node.count + 1
end
local function weight(node, level)
  local total = node.count * node.count * level
  for _, child in pairs(node.children) do total = total + weight(child, level + 1) end
  return total
end
local syllables = {"ba", "ko", "ri", "sun", "te", "mo", "lin", "da", "ke"}
local total, seed = 0, 1
for _ = 1, 100 do
  local root = {count = 0, children = {}}
  for _ = 1, 10000 do
    seed = seed * 48271 % 2147483647
    insert(root, syllables[seed % 9 + 1] .. syllables[seed % 8 + 1] .. syllables[seed % 7 + 1] .. syllables[seed % 5 + 1])
  end
  total = total + weight(root, 0)
end
print(string.format("%d", total))
