function side(a, b, p) {
  return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}
function corners(points, a, b) {
  const outside = [];
  let farthest = null, most = 0;
  for (const p of points) {
    const distance = side(a, b, p);
    if (distance > 0) {
      outside.push(p);
      if (distance > most) {
        farthest = p;
        most = distance;
      }
    }
  }
  return farthest === null ? 1 : corners(outside, a, farthest) + corners(outside, farthest, b);
}
const west = { x: -1, y: 0.5 }, east = { x: 2, y: 0.5 };
let total = 0, seed = 1;
for (let round = 0; round < 1500; round++) {
  const points = [];
  for (let i = 0; i < 4000; i++) {
    seed = seed * 48271 % 2147483647;
    points.push({ x: seed % 10007 / 10007, y: seed % 9973 / 9973 });
  }
  total += corners(points, west, east) + corners(points, east, west);
}
console.log(total);
