#include <stdio.h>

static char column[12], rising[24], falling[24];
static long place(long row, long n) {
  if (row == n) return 1;
  long count = 0;
  for (long c = 0; c < n; c++) {
    if (column[c] || rising[row + c] || falling[row - c + n]) continue;
    column[c] = rising[row + c] = falling[row - c + n] = 1;
    count += place(row + 1, n);
    column[c] = rising[row + c] = falling[row - c + n] = 0;
  }
  return count;
}
int main(void) {
  volatile long n = 12;
  long total = 0;
  for (int round = 0; round < 5; round++) total += place(0, n);
  printf("%ld\n", total);
}
