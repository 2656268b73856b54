function sum(n) {
  if (n === 0) return 0;
  return n + sum(n - 1);
}
let total = 0;
for (let i = 1; i <= 1500; i++) total += sum(50000 - i);
console.log(total);
