function addInto(sum, terms, shift, sign) {
  for (let i = 0; i < terms.length; i++) sum[i + shift] += sign * terms[i];
  return sum;
}
function multiply(a, b) {
  const n = a.length, result = new Array(2 * n).fill(0);
  if (n <= 4) {
    for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) result[i + j] += a[i] * b[j];
    return result;
  }
  const half = n >> 1;
  const low = multiply(a.slice(0, half), b.slice(0, half)), high = multiply(a.slice(half), b.slice(half));
  const both = multiply(addInto(a.slice(0, half), a.slice(half), 0, 1), addInto(b.slice(0, half), b.slice(half), 0, 1));
  addInto(addInto(both, low, 0, -1), high, 0, -1);
  return addInto(addInto(addInto(result, low, 0, 1), both, half, 1), high, n, 1);
}
let total = 0, seed = 1;
for (let round = 1; round <= 200; round++) {
  const a = [], b = [];
  for (let i = 0; i < 1024; i++) {
    seed = seed * 48271 % 2147483647;
    a.push(seed % 19 - 9);
    b.push(seed % 23 - 11);
  }
  total += multiply(a, b)[1000 + round];
}
console.log(total);
