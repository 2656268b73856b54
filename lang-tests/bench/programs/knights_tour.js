const moves = [[1, 2], [2, 1], [2, -1], [1, -2], [-1, -2], [-2, -1], [-2, 1], [-1, 2]];
function tours(board, x, y, left) {
  if (x < 0 || x > 4 || y < 0 || y > 4 || board[x][y]) return 0;
  if (left === 1) return 1;
  board[x][y] = true;
  let count = 0;
  for (const move of moves) count += tours(board, x + move[0], y + move[1], left - 1);
  board[x][y] = false;
  return count;
}
const board = Array.from({ length: 5 }, () => new Array(5).fill(false));
let total = 0;
for (let y = 0; y < 5; y++) total += tours(board, 0, y, 25);
console.log(total);
