function word(length, seed) {
  let text = "";
  for (let i = 0; i < length; i++) {
    seed = seed * 48271 % 2147483647;
    text += "acgt"[seed % 4];
  }
  return text;
}
function distance(s, t) {
  let previous = [];
  for (let j = 0; j <= t.length; j++) previous.push(j);
  for (let i = 1; i <= s.length; i++) {
    const current = [i];
    for (let j = 1; j <= t.length; j++) {
      const cost = s[i - 1] === t[j - 1] ? 0 : 1;
      current.push(Math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + cost));
    }
    previous = current;
  }
  return previous[t.length];
}
let total = 0;
for (let round = 1; round <= 150; round++) total += distance(word(300, round), word(320, round + 1000));
console.log(total);
