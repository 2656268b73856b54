function pileFor(tops, card, low, high) {
  if (low === high) return low;
  const middle = (low + high) >> 1;
  return tops[middle] < card ? pileFor(tops, card, middle + 1, high) : pileFor(tops, card, low, middle);
}
let total = 0, seed = 1;
for (let round = 0; round < 500; round++) {
  const tops = [];
  for (let i = 0; i < 10000; i++) {
    seed = seed * 48271 % 2147483647;
    const card = seed % 1000000;
    tops[pileFor(tops, card, 0, tops.length)] = card;
  }
  total += tops.length;
}
console.log(total);
