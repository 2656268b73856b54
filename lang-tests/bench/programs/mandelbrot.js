function escapeTime(cr, ci) {
  let x = 0, y = 0, n = 0;
  while (n < 200 && x * x + y * y <= 4) {
    const next = x * x - y * y + cr;
    y = 2 * x * y + ci;
    x = next;
    n++;
  }
  return n;
}
function plot(size) {
  let total = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      total += escapeTime((2 * column) / size - 1.5, (2 * row) / size - 1);
    }
  }
  return total;
}
console.log(plot(800));
