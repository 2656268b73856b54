let total = 0, hits = 0;
for (let i = 1; i <= 10000; i++) {
  for (let j = 0; j < 10000; j++) {
    total += i + j;
    if (total > 1000000) {
      total -= 1000000;
      hits++;
    }
  }
}
console.log(total + hits);
