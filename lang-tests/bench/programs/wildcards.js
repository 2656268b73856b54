function matches(pattern, p, text, t) {
  if (p === pattern.length) return t === text.length;
  if (pattern[p] === "*") {
    return matches(pattern, p + 1, text, t) || (t < text.length && matches(pattern, p, text, t + 1));
  }
  if (t === text.length) return false;
  return (pattern[p] === "?" || pattern[p] === text[t]) && matches(pattern, p + 1, text, t + 1);
}
let count = 0, seed = 1;
for (let round = 0; round < 100000; round++) {
  let text = "";
  for (let i = 0; i < 24; i++) {
    seed = seed * 48271 % 2147483647;
    text += "abc"[seed % 3];
  }
  if (matches("*a*b?c*ab*c", 0, text, 0)) count++;
}
console.log(count);
