#include <stdio.h>

static long tak(long x, long y, long z) {
  if (y >= x) return z;
  return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y));
}
int main(void) {
  volatile long x = 30, y = 20, z = 10;
  printf("%ld\n", tak(x, y, z));
}
