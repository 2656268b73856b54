(import (chezscheme))

(define (fibonacci n)
  (do ([i 0 (+ i 1)] [a 0 b] [b 1 (+ a b)]) ((= i n) a)))
(printf "~a\n" (modulo (fibonacci 400000) 1000000007))
