(import (chezscheme))

(define (fib n)
  (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(printf "~a\n" (fib 38))
