function meld(a, b) {
  if (a === null) return b;
  if (b === null) return a;
  if (b.key < a.key) return meld(b, a);
  return { key: a.key, left: meld(a.right, b), right: a.left };
}
function drain(heap) {
  let check = 0;
  for (; heap !== null; heap = meld(heap.left, heap.right)) check = (check * 31 + heap.key) % 1000003;
  return check;
}
let total = 0, seed = 1;
for (let round = 0; round < 150; round++) {
  let heap = null;
  for (let i = 0; i < 5000; i++) {
    seed = seed * 48271 % 2147483647;
    heap = meld(heap, { key: seed % 100000, left: null, right: null });
  }
  total += drain(heap);
}
console.log(total);
