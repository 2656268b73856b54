const height = (node) => (node === null ? 0 : node.height);
function measured(node) {
  node.height = 1 + Math.max(height(node.left), height(node.right));
  return node;
}
function turnRight(node) {
  const top = node.left;
  node.left = top.right;
  top.right = measured(node);
  return measured(top);
}
function turnLeft(node) {
  const top = node.right;
  node.right = top.left;
  top.left = measured(node);
  return measured(top);
}
function insert(node, key) {
  if (node === null) return { key, height: 1, left: null, right: null };
  if (key < node.key) node.left = insert(node.left, key);
  else node.right = insert(node.right, key);
  const lean = height(node.left) - height(node.right);
  if (lean > 1) {
    if (key >= node.left.key) node.left = turnLeft(node.left);
    return turnRight(node);
  }
  if (lean < -1) {
    if (key < node.right.key) node.right = turnRight(node.right);
    return turnLeft(node);
  }
  return measured(node);
}
let total = 0, seed = 1;
for (let round = 0; round < 300; round++) {
  let root = null;
  for (let i = 0; i < 5000; i++) {
    seed = seed * 48271 % 2147483647;
    root = insert(root, seed);
  }
  total += root.height + root.key % 1000;
}
console.log(total);
