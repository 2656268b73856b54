#include <stdio.h>

static int is_odd(long n);
static int is_even(long n) {
  __asm__ volatile("" : "+r"(n)); /* or the loop folds into n & 1 */
  return n == 0 ? 1 : is_odd(n - 1);
}
static int is_odd(long n) {
  __asm__ volatile("" : "+r"(n));
  return n == 0 ? 0 : is_even(n - 1);
}
int main(void) { puts(is_even(200000000) ? "true" : "false"); }
