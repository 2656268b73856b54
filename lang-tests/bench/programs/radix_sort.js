function byDigit(xs, unit) {
  const counts = new Array(10).fill(0), sorted = new Array(xs.length).fill(0);
  for (const x of xs) counts[Math.floor(x / unit) % 10]++;
  for (let digit = 1; digit <= 9; digit++) counts[digit] += counts[digit - 1];
  for (let i = xs.length - 1; i >= 0; i--) sorted[--counts[Math.floor(xs[i] / unit) % 10]] = xs[i];
  return sorted;
}
function sort(xs, unit) {
  return unit > 100000 ? xs : sort(byDigit(xs, unit), unit * 10);
}
let total = 0, seed = 1;
for (let round = 1; round <= 500; round++) {
  const xs = [];
  for (let i = 0; i < 10000; i++) {
    seed = seed * 48271 % 2147483647;
    xs.push(seed % 1000000);
  }
  total += sort(xs, 1)[round];
}
console.log(total);
