#include <stdio.h>

static long sum(long n) {
  if (n == 0) return 0;
  long rest = sum(n - 1);
  __asm__ volatile("" : "+r"(rest)); /* or the recursion becomes a loop */
  return n + rest;
}
int main(void) {
  long total = 0;
  for (long i = 1; i <= 1500; i++) total += sum(50000 - i);
  printf("%ld\n", total);
}
