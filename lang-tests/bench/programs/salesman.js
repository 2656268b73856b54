function search(gaps, visited, here, left, soFar, best) {
  if (soFar >= best) return best;
  if (left === 0) return Math.min(best, soFar + gaps[here][0]);
  for (let town = 1; town < gaps.length; town++) {
    if (!visited[town]) {
      visited[town] = true;
      best = search(gaps, visited, town, left - 1, soFar + gaps[here][town], best);
      visited[town] = false;
    }
  }
  return best;
}
const towns = [];
for (let i = 0, seed = 1; i < 13; i++) {
  seed = seed * 48271 % 2147483647;
  towns.push({ x: seed % 1000, y: seed % 997 });
}
const gaps = towns.map((a) => towns.map((b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)));
console.log(Math.floor(search(gaps, new Array(13).fill(false), 0, 12, 0, Infinity)));
