function close(distance) {
  const n = distance.length;
  for (let k = 0; k < n; k++) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        if (distance[i][k] + distance[k][j] < distance[i][j]) {
          distance[i][j] = distance[i][k] + distance[k][j];
        }
      }
    }
  }
}
let total = 0, seed = 1;
for (let round = 0; round < 100; round++) {
  const distance = [];
  for (let i = 0; i < 96; i++) {
    const row = new Array(96).fill(Infinity);
    for (let edge = 1; edge <= 4; edge++) {
      seed = seed * 48271 % 2147483647;
      row[(i + edge * edge) % 96] = 1 + seed % 50;
    }
    distance.push(row);
  }
  close(distance);
  total += distance[0][95];
}
console.log(total);
