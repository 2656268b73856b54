#include <stdio.h>

static long ack(long m, long n) {
  if (m == 0) return n + 1;
  if (n == 0) return ack(m - 1, 1);
  return ack(m - 1, ack(m, n - 1));
}
int main(void) {
  volatile long m = 3;
  long total = 0;
  for (long n = 1; n <= 10; n++) total += ack(m, n);
  printf("%ld\n", total);
}
