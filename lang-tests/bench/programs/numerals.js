const values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
const signs = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];
const worth = { M: 1000, D: 500, C: 100, L: 50, X: 10, V: 5, I: 1 };
function write(n, i) {
  if (n === 0) return "";
  if (n < values[i]) return write(n, i + 1);
  return signs[i] + write(n - values[i], i);
}
function read(s) {
  if (s === "") return 0;
  const first = worth[s[0]];
  if (s.length > 1 && first < worth[s[1]]) return read(s.slice(1)) - first;
  return read(s.slice(1)) + first;
}
let total = 0;
for (let round = 1; round <= 200; round++) {
  for (let n = round; n <= 3999; n++) total += read(write(n, 0));
}
console.log(total);
