(import (chezscheme))

(define (fib n k)
  (if (< n 2)
      (k n)
      (fib (- n 1) (lambda (a) (fib (- n 2) (lambda (b) (k (+ a b))))))))
(printf "~a\n" (fib 33 (lambda (v) v)))
