function countPrimes(n) {
  const prime = new Array(n + 1).fill(true);
  let count = 0;
  for (let i = 2; i <= n; i++) {
    if (prime[i]) {
      count++;
      for (let j = i * i; j <= n; j += i) prime[j] = false;
    }
  }
  return count;
}
let total = 0;
for (let round = 1; round <= 200; round++) total += countPrimes(200000 + round);
console.log(total);
