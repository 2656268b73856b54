local moves = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}
local function tours(board, x, y, left)
  if x < 1 or x > 5 or y < 1 or y > 5 or board[x][y] then return 0 end
  if left == 1 then return 1 end
  board[x][y] = true
  local count = 0
  for i = 1, #moves do
    local move = moves[i]
    count = count + tours(board, x + move[1], y + move[2], left - 1)
  end
  board[x][y] = false
  return count
end
local board, total = {}, 0
for x = 1, 5 do board[x] = {false, false, false, false, false} end
for y = 1, 5 do total = total + tours(board, 1, y, 25) end
print(total)
