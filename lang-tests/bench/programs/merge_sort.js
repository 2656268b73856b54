function merge(a, b) {
  const out = [];
  let i = 0, j = 0;
  while (i < a.length && j < b.length) out.push(a[i] <= b[j] ? a[i++] : b[j++]);
  return out.concat(a.slice(i), b.slice(j));
}
function sort(xs) {
  if (xs.length <= 1) return xs;
  const middle = xs.length >> 1;
  return merge(sort(xs.slice(0, middle)), sort(xs.slice(middle)));
}
function main() {
  let check = 0, seed = 7;
  for (let round = 1; round <= 20; round++) {
    const xs = [];
    for (let i = 1; i <= 40000; i++) {
      seed = seed * 48271 % 2147483647;
      xs.push(seed % 100000);
    }
    for (const x of sort(xs)) check = (check * 31 + x) % 1000000007;
  }
  return check;
}
console.log(main());
