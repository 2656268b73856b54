function byTable(coins, amount) {
  const ways = new Array(amount + 1).fill(0);
  ways[0] = 1;
  for (const coin of coins) {
    for (let sum = coin; sum <= amount; sum++) ways[sum] = (ways[sum] + ways[sum - coin]) % 1000000007;
  }
  return ways[amount];
}
function byRecursion(coins, kinds, amount) {
  if (amount === 0) return 1;
  if (amount < 0 || kinds === 0) return 0;
  return byRecursion(coins, kinds - 1, amount) + byRecursion(coins, kinds, amount - coins[kinds - 1]);
}
const coins = [1, 2, 5, 10, 20, 50, 100, 200];
let total = byRecursion(coins, 8, 320);
for (let amount = 10000; amount <= 10300; amount++) total += byTable(coins, amount);
console.log(total);
