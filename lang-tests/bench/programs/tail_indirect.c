#include <stdio.h>

long (*states[3])(long, long);
static long one(long n, long acc) { return n == 0 ? acc : states[n % 3](n - 1, acc + 1); }
static long two(long n, long acc) { return n == 0 ? acc : states[n % 3](n - 1, acc + 2); }
static long five(long n, long acc) { return n == 0 ? acc : states[n % 3](n - 1, acc + 5); }
int main(void) {
  states[0] = one, states[1] = two, states[2] = five;
  volatile long n = 80000000;
  printf("%ld\n", one(n, 0));
}
