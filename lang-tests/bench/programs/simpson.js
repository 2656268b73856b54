function refine(f, a, fa, b, fb, fm, whole, tolerance) {
  const m = (a + b) / 2, fl = f((a + m) / 2), fr = f((m + b) / 2);
  const left = (m - a) / 6 * (fa + 4 * fl + fm);
  const right = (b - m) / 6 * (fm + 4 * fr + fb);
  if (Math.abs(left + right - whole) <= tolerance) return left + right;
  return refine(f, a, fa, m, fm, fl, left, tolerance / 2) + refine(f, m, fm, b, fb, fr, right, tolerance / 2);
}
function integral(f, a, b) {
  const fa = f(a), fm = f((a + b) / 2), fb = f(b);
  return refine(f, a, fa, b, fb, fm, (b - a) / 6 * (fa + 4 * fm + fb), 1e-10);
}
const peak = width => x => 1 / (1 + width * x * x);
let total = 0;
for (let k = 1; k <= 6000; k++) total += integral(peak(k), -1, 2);
console.log(Math.floor(total * 1000));
