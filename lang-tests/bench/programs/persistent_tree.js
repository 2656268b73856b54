function insert(tree, key) {
  if (tree === null) return { key, left: null, right: null };
  if (key < tree.key) return { key: tree.key, left: insert(tree.left, key), right: tree.right };
  if (key > tree.key) return { key: tree.key, left: tree.left, right: insert(tree.right, key) };
  return tree;
}
function total(tree, level) {
  if (tree === null) return 0;
  return level + total(tree.left, level + 1) + total(tree.right, level + 1);
}
function grow(n, seed) {
  let tree = null;
  for (let i = 0; i < n; i++) {
    seed = (seed * 48271) % 2147483647;
    tree = insert(tree, seed % 1000000);
  }
  return tree;
}
let check = 0;
for (let round = 1; round <= 20; round++) check += total(grow(20000, round), 1);
console.log(check);
