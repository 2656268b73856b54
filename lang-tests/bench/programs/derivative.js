function sum(a, b) {
  if (a === 0) return b;
  if (b === 0) return a;
  return { operator: "+", left: a, right: b };
}
function product(a, b) {
  if (a === 0 || b === 0) return 0;
  if (a === 1) return b;
  if (b === 1) return a;
  return { operator: "*", left: a, right: b };
}
function derive(e) {
  if (typeof e === "number") return 0;
  if (e === "x") return 1;
  if (e.operator === "+") return sum(derive(e.left), derive(e.right));
  return sum(product(derive(e.left), e.right), product(e.left, derive(e.right)));
}
function value(e, x) {
  if (typeof e === "number") return e;
  if (e === "x") return x;
  if (e.operator === "+") return value(e.left, x) + value(e.right, x);
  return value(e.left, x) * value(e.right, x);
}
let total = 0;
for (let round = 1; round <= 3000; round++) {
  let e = 1;
  for (let root = 1; root <= 7; root++) e = product(e, sum("x", root));
  for (let order = 0; order < 4; order++) e = derive(e);
  total += value(e, round % 10);
}
console.log(total);
