function sift(xs, at, size) {
  let child = 2 * at + 1;
  if (child >= size) return;
  if (child + 1 < size && xs[child + 1] > xs[child]) child++;
  if (xs[child] > xs[at]) {
    [xs[at], xs[child]] = [xs[child], xs[at]];
    sift(xs, child, size);
  }
}
function sort(xs) {
  for (let at = (xs.length >> 1) - 1; at >= 0; at--) sift(xs, at, xs.length);
  for (let last = xs.length - 1; last >= 1; last--) {
    [xs[0], xs[last]] = [xs[last], xs[0]];
    sift(xs, 0, last);
  }
}
let total = 0, seed = 1;
for (let round = 1; round <= 200; round++) {
  const xs = [];
  for (let i = 0; i < 10000; i++) {
    seed = seed * 48271 % 2147483647;
    xs.push(seed % 1000000);
  }
  sort(xs);
  total += xs[round];
}
console.log(total);
