local function meld(a, b)
  if a == nil then return b end
  if b == nil then return a end
  if b.key < a.key then return meld(b, a) end
  return {key = a.key, left = meld(a.right, b), right = a.left}
end
local function drain(heap, check)
  if heap == nil then return check end
  return drain(meld(heap.left, heap.right), (check * 31 + heap.key) % 1000003)
end
local total, seed = 0, 1
for _ = 1, 150 do
  local heap
  for _ = 1, 5000 do
    seed = seed * 48271 % 2147483647
    heap = meld(heap, {key = seed % 100000, left = nil, right = nil})
  end
  total = total + drain(heap, 0)
end
print(string.format("%d", total))
