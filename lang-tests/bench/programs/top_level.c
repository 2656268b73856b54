#include <stdio.h>

int main(void) {
  long total = 0, hits = 0;
  for (long i = 1; i <= 10000; i++)
    for (long j = 0; j < 10000; j++) {
      total += i + j;
      if (total > 1000000) total -= 1000000, hits++;
    }
  printf("%ld\n", total + hits);
}
