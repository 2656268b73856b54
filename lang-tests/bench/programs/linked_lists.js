const range = (first, last) => first > last ? null : { head: first, tail: range(first + 1, last) };
const map = (f, xs) => xs === null ? null : { head: f(xs.head), tail: map(f, xs.tail) };
function filter(keep, xs) {
  if (xs === null) return null;
  return keep(xs.head) ? { head: xs.head, tail: filter(keep, xs.tail) } : filter(keep, xs.tail);
}
const fold = (f, acc, xs) => xs === null ? acc : fold(f, f(acc, xs.head), xs.tail);
function score(k) {
  const squares = map(x => x * x + k, range(1, 1000));
  return fold((a, b) => a + b, 0, filter(x => x % 3 !== 0, squares));
}
let total = 0;
for (let k = 1; k <= 5000; k++) total += score(k);
console.log(total);
