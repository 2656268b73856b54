local function maze(size, seed)
  local rows = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do
      seed = seed * 48271 % 2147483647
      row[x] = seed % 4 == 0 and -2 or -1
    end
    rows[y] = row
  end
  return rows
end
local function flood(grid)
  local size, dx, dy = #grid, {1, 0, -1, 0}, {0, 1, 0, -1}
  local middle = math.floor(size / 2) + 1
  local queue, head, tail, total = {{x = middle, y = middle}}, 1, 1, 0
  grid[middle][middle] = 0
  while head <= tail do
    local here = queue[head]
    head = head + 1
    local steps = grid[here.y][here.x]
    total = total + steps
    for d = 1, 4 do
      local x, y = here.x + dx[d], here.y + dy[d]
      if x >= 1 and x <= size and y >= 1 and y <= size and grid[y][x] == -1 then
        grid[y][x] = steps + 1
        tail = tail + 1
        queue[tail] = {x = x, y = y}
      end
    end
  end
  return total
end
local total = 0
for round = 1, 100 do total = total + flood(maze(250, round)) end
print(string.format("%d", total))
