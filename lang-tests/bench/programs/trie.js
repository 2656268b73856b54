function insert(node, word) {
  for (const letter of word) {
    if (!node.children.has(letter)) node.children.set(letter, { count: 0, children: new Map() });
    node = node.children.get(letter);
  }
  node.count++;
}
function weight(node, level) {
  let total = node.count * node.count * level;
  for (const child of node.children.values()) total += weight(child, level + 1);
  return total;
}
const syllables = ["ba", "ko", "ri", "sun", "te", "mo", "lin", "da", "ke"];
let total = 0, seed = 1;
for (let round = 0; round < 100; round++) {
  const root = { count: 0, children: new Map() };
  for (let i = 0; i < 10000; i++) {
    seed = seed * 48271 % 2147483647;
    insert(root, syllables[seed % 9] + syllables[seed % 8] + syllables[seed % 7] + syllables[seed % 5]);
  }
  total += weight(root, 0);
}
console.log(total);
