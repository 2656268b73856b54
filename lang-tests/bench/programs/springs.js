function simulate(count, steps) {
  const masses = [];
  for (let i = 1; i <= count; i++) masses.push({ x: i / count, y: 1, vx: 0, vy: 0.5 });
  for (let t = 0; t < steps; t++) {
    for (const m of masses) {
      const length = Math.sqrt(m.x * m.x + m.y * m.y);
      const pull = (0.01 * (1 - length)) / length;
      m.vx += pull * m.x;
      m.vy += pull * m.y;
      m.x += 0.01 * m.vx;
      m.y += 0.01 * m.vy;
    }
  }
  let total = 0;
  for (const m of masses) total += m.x * m.x + m.y * m.y;
  return Math.floor(total * 1000);
}
console.log(simulate(100, 150000));
