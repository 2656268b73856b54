function factorial(n) {
  let product = 1n;
  for (let i = 2n; i <= n; i++) product *= i;
  return product;
}
console.log(String(factorial(80000n) % 1000000007n));
