function letters(n, seed) {
  const xs = [];
  for (let i = 0; i < n; i++) {
    seed = (seed * 48271) % 2147483647;
    xs.push(seed % 4);
  }
  return xs;
}
function lcs(a, b) {
  const table = [];
  for (let i = 0; i <= a.length; i++) table.push(new Array(b.length + 1).fill(0));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      if (a[i - 1] === b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
      else table[i][j] = Math.max(table[i - 1][j], table[i][j - 1]);
    }
  }
  return table[a.length][b.length];
}
let total = 0;
for (let round = 1; round <= 30; round++) total += lcs(letters(1000, round), letters(1000, round + 100));
console.log(total);
