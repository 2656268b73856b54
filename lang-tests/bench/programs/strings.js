function listing(first, count) {
  const parts = [];
  for (let i = first; i < first + count; i++) parts.push("item " + i);
  return parts.join(", ");
}
function sevens(text) {
  let count = 0;
  for (let i = 0; i < text.length; i++) if (text[i] === "7") count++;
  return count;
}
let total = 0;
for (let round = 1; round <= 3000; round++) {
  const text = listing(round * 1000, 1000);
  total += text.length + sevens(text);
}
console.log(total);
