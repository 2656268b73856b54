#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long count_primes(long n) {
  char *prime = memset(malloc(n + 1), 1, n + 1);
  long count = 0;
  for (long i = 2; i <= n; i++) {
    if (!prime[i]) continue;
    count++;
    for (long j = i * i; j <= n; j += i) prime[j] = 0;
  }
  free(prime);
  return count;
}
int main(void) {
  long total = 0;
  for (long round = 1; round <= 200; round++) total += count_primes(200000 + round);
  printf("%ld\n", total);
}
