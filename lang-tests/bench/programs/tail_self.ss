(import (chezscheme))

(define (add a b)
  (if (= a 0) b (add (- a 1) (+ b 1))))
(printf "~a\n" (add 200000000 0))
