#include <stdio.h>

static long fib(long n) {
  if (n < 2) return n;
  return fib(n - 1) + fib(n - 2);
}
int main(void) {
  volatile long n = 38;
  printf("%ld\n", fib(n));
}
