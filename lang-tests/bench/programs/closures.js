function counter(count) {
  return () => ++count;
}
function compose(f, g) {
  return (x) => f(g(x));
}
function fold(xs, acc, f) {
  for (const x of xs) acc = f(acc, x);
  return acc;
}
function round(i, xs) {
  const next = counter(i);
  const scale = compose((x) => x + i, (x) => x * 3);
  return fold(xs, 0, (acc, x) => acc + scale(x) + next());
}
const digits = [3, 1, 4, 1];
let total = 0;
for (let i = 1; i <= 2000000; i++) total += round(i, digits);
console.log(total);
