function find(parent, x) {
  if (parent[x] !== x) parent[x] = find(parent, parent[x]);
  return parent[x];
}
function components(n, seed) {
  const parent = [], size = new Array(n).fill(1);
  let count = n;
  for (let i = 0; i < n; i++) parent.push(i);
  for (let edge = 0; edge < n; edge++) {
    seed = seed * 48271 % 2147483647;
    let a = find(parent, seed % n);
    seed = seed * 48271 % 2147483647;
    let b = find(parent, seed % n);
    if (a !== b) {
      if (size[a] < size[b]) [a, b] = [b, a];
      parent[b] = a;
      size[a] += size[b];
      count--;
    }
  }
  return count;
}
let total = 0;
for (let round = 1; round <= 300; round++) total += components(20000, round);
console.log(total);
