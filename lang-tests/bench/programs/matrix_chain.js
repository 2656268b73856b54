function cheapest(sizes, known, i, j) {
  if (known[i][j] < Infinity) return known[i][j];
  if (i === j) known[i][j] = 0;
  for (let k = i; k < j; k++) {
    const cost = cheapest(sizes, known, i, k) + cheapest(sizes, known, k + 1, j) + sizes[i] * sizes[k + 1] * sizes[j + 1];
    if (cost < known[i][j]) known[i][j] = cost;
  }
  return known[i][j];
}
let total = 0, seed = 1;
for (let round = 0; round < 100; round++) {
  const sizes = [], known = [];
  for (let i = 0; i <= 100; i++) {
    seed = seed * 48271 % 2147483647;
    sizes.push(5 + seed % 60);
    known.push(new Array(100).fill(Infinity));
  }
  total += cheapest(sizes, known, 0, 99);
}
console.log(total);
