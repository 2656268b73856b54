function ack(m, n) {
  if (m === 0) return n + 1;
  if (n === 0) return ack(m - 1, 1);
  return ack(m - 1, ack(m, n - 1));
}
let total = 0;
for (let n = 1; n <= 10; n++) total += ack(3, n);
console.log(total);
