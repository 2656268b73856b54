function build(height) {
  if (height === 0) return { left: null, right: null };
  return { left: build(height - 1), right: build(height - 1) };
}
function size(tree) {
  if (tree.left === null) return 1;
  return 1 + size(tree.left) + size(tree.right);
}
const kept = build(16);
let total = 0;
for (let round = 1; round <= 400; round++) total += size(build(10 + (round % 6)));
console.log(total + size(kept));
