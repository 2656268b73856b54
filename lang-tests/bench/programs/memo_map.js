function steps(n, memo) {
  const known = memo.get(n);
  if (known !== undefined) return known;
  const count = 1 + steps(n % 2 === 0 ? n / 2 : 3 * n + 1, memo);
  memo.set(n, count);
  return count;
}
function total(limit) {
  const memo = new Map([[1, 0]]);
  let sum = 0;
  for (let n = 1; n <= limit; n++) sum += steps(n, memo);
  return sum;
}
let check = 0;
for (let round = 1; round <= 50; round++) check += total(100000 + round);
console.log(check);
