#include <stdio.h>

enum { N = 1000 };
static long a[N], b[N], table[N + 1][N + 1];
static void letters(long *xs, long seed) {
  for (long i = 0; i < N; i++) xs[i] = (seed = seed * 48271 % 2147483647) % 4;
}
static long max(long x, long y) { return x > y ? x : y; }
static long lcs(void) {
  for (long i = 1; i <= N; i++)
    for (long j = 1; j <= N; j++)
      table[i][j] = a[i - 1] == b[j - 1] ? table[i - 1][j - 1] + 1 : max(table[i - 1][j], table[i][j - 1]);
  return table[N][N];
}
int main(void) {
  long total = 0;
  for (long round = 1; round <= 30; round++) {
    letters(a, round);
    letters(b, round + 100);
    total += lcs();
  }
  printf("%ld\n", total);
}
