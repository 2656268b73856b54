const minor = (rows, column) => rows.slice(1).map((row) => row.toSpliced(column, 1));
function determinant(rows) {
  if (rows.length === 1) return rows[0][0];
  let total = 0, sign = 1;
  for (let column = 0; column < rows.length; column++) {
    total += sign * rows[0][column] * determinant(minor(rows, column));
    sign = -sign;
  }
  return total;
}
let total = 0, seed = 1;
for (let round = 0; round < 40; round++) {
  const rows = [];
  for (let r = 0; r < 8; r++) {
    const row = [];
    for (let c = 0; c < 8; c++) {
      seed = seed * 48271 % 2147483647;
      row.push(seed % 9 - 4);
    }
    rows.push(row);
  }
  total += determinant(rows);
}
console.log(total);
