function countWords(n) {
  const syllables = ["ka", "to", "mi", "ra", "zu", "ne", "shi", "lo", "pa", "wen", "du", "fi", "go"];
  const counts = new Map();
  let seed = 1;
  for (let i = 0; i < n; i++) {
    seed = (seed * 48271) % 2147483647;
    const word = syllables[seed % 13] + syllables[seed % 11] + syllables[seed % 7];
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  let check = 0;
  for (const [word, count] of counts) check += word.length * count * count;
  return check;
}
console.log(countWords(15000000));
