function run(code, cells) {
  const items = [];
  for (let pc = 0; ; ) {
    const step = code[pc++];
    switch (step.op) {
      case "push": items.push(step.arg); break;
      case "load": items.push(cells[step.arg]); break;
      case "store": cells[step.arg] = items.pop(); break;
      case "add": items.push(items.pop() + items.pop()); break;
      case "mod": items.push(items.pop() % step.arg); break;
      case "jump": if (items.pop() !== 0) pc = step.arg; break;
      default: return cells[step.arg];
    }
  }
}
const code = [["load", 1], ["load", 0], ["add", 0], ["mod", 1000003], ["store", 1], ["load", 0],
  ["push", -1], ["add", 0], ["store", 0], ["load", 0], ["jump", 0], ["halt", 1]].map(([op, arg]) => ({ op, arg }));
console.log(run(code, [3000000, 0]));
