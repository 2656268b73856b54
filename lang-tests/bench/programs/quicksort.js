function swap(a, i, j) {
  const t = a[i];
  a[i] = a[j];
  a[j] = t;
}
function sort(a, lo, hi) {
  if (lo >= hi) return;
  const pivot = a[hi];
  let i = lo;
  for (let j = lo; j < hi; j++) if (a[j] < pivot) swap(a, i++, j);
  swap(a, i, hi);
  sort(a, lo, i - 1);
  sort(a, i + 1, hi);
}
function main(n) {
  const a = [];
  let seed = 1;
  for (let i = 0; i < n; i++) {
    seed = (seed * 48271) % 2147483647;
    a.push(seed);
  }
  sort(a, 0, n - 1);
  let check = 0;
  for (const x of a) check = (check * 31 + x) % 1000000007;
  return check;
}
console.log(main(2000000));
