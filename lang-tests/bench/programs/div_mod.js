function digitSum(n) {
  let sum = 0;
  while (n > 0) {
    sum += n % 10;
    n = Math.floor(n / 10);
  }
  return sum;
}
function gcd(a, b) {
  if (b === 0) return a;
  return gcd(b, a % b);
}
function main(n) {
  let total = 0;
  for (let i = 1; i <= n; i++) total += digitSum(i) + gcd(i, 720720);
  return total;
}
console.log(main(6000000));
