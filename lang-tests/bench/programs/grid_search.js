function maze(size, seed) {
  const rows = [];
  for (let y = 0; y < size; y++) {
    const row = [];
    for (let x = 0; x < size; x++) {
      seed = seed * 48271 % 2147483647;
      row.push(seed % 4 === 0 ? -2 : -1);
    }
    rows.push(row);
  }
  return rows;
}
function flood(grid) {
  const size = grid.length, middle = size >> 1, dx = [1, 0, -1, 0], dy = [0, 1, 0, -1];
  const queue = [{ x: middle, y: middle }];
  grid[middle][middle] = 0;
  let total = 0;
  for (let head = 0; head < queue.length; head++) {
    const here = queue[head], steps = grid[here.y][here.x];
    total += steps;
    for (let d = 0; d < 4; d++) {
      const x = here.x + dx[d], y = here.y + dy[d];
      if (x >= 0 && x < size && y >= 0 && y < size && grid[y][x] === -1) {
        grid[y][x] = steps + 1;
        queue.push({ x, y });
      }
    }
  }
  return total;
}
let total = 0;
for (let round = 1; round <= 100; round++) total += flood(maze(250, round));
console.log(total);
