#include <stdio.h>

static long add(long a, long b) {
  __asm__ volatile("" : "+r"(a), "+r"(b)); /* or the loop folds into a + b */
  if (a == 0) return b;
  return add(a - 1, b + 1);
}
int main(void) { printf("%ld\n", add(200000000, 0)); }
