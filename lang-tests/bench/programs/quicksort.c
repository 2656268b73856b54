#include <stdio.h>

enum { N = 2000000 };
static long a[N];
static void swap(long i, long j) {
  long t = a[i];
  a[i] = a[j];
  a[j] = t;
}
static void sort(long lo, long hi) {
  if (lo >= hi) return;
  long pivot = a[hi], i = lo;
  for (long j = lo; j < hi; j++)
    if (a[j] < pivot) swap(i++, j);
  swap(i, hi);
  sort(lo, i - 1);
  sort(i + 1, hi);
}
int main(void) {
  long seed = 1, check = 0;
  for (long i = 0; i < N; i++) a[i] = seed = seed * 48271 % 2147483647;
  sort(0, N - 1);
  for (long i = 0; i < N; i++) check = (check * 31 + a[i]) % 1000000007;
  printf("%ld\n", check);
}
