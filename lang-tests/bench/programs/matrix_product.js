function matrix(n, scale) {
  const rows = [];
  for (let i = 0; i < n; i++) {
    const row = [];
    for (let j = 0; j < n; j++) row.push(scale * (i - j) / (i + j + 1));
    rows.push(row);
  }
  return rows;
}
function product(a, b) {
  const n = a.length, c = [];
  for (let i = 0; i < n; i++) {
    const row = [];
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      row.push(sum);
    }
    c.push(row);
  }
  return c;
}
let total = 0;
for (let round = 1; round <= 30; round++) total += product(matrix(150, 1.5), matrix(150, round + 0.5))[round][100];
console.log(Math.floor(total * 1000));
