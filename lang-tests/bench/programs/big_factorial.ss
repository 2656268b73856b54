(import (chezscheme))

(define (factorial n)
  (do ([i 2 (+ i 1)] [product 1 (* product i)]) ((> i n) product)))
(printf "~a\n" (modulo (factorial 80000) 1000000007))
