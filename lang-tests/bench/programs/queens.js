function place(row, n, column, rising, falling) {
  if (row === n) return 1;
  let count = 0;
  for (let c = 0; c < n; c++) {
    if (!(column[c] || rising[row + c] || falling[row - c + n])) {
      column[c] = rising[row + c] = falling[row - c + n] = true;
      count += place(row + 1, n, column, rising, falling);
      column[c] = rising[row + c] = falling[row - c + n] = false;
    }
  }
  return count;
}
const flags = (n) => new Array(n).fill(false);
let total = 0;
for (let round = 0; round < 5; round++) total += place(0, 12, flags(12), flags(24), flags(24));
console.log(total);
