#include <stdio.h>

static long digit_sum(long n) {
  long sum = 0;
  for (; n > 0; n /= 10) sum += n % 10;
  return sum;
}
static long gcd(long a, long b) { return b == 0 ? a : gcd(b, a % b); }
int main(void) {
  long total = 0;
  for (long i = 1; i <= 6000000; i++) total += digit_sum(i) + gcd(i, 720720);
  printf("%ld\n", total);
}
