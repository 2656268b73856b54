(import (chezscheme))

(define (sum n)
  (if (= n 0) 0 (+ n (sum (- n 1)))))
(do ([i 1 (+ i 1)] [total 0 (+ total (sum (- 50000 i)))])
    ((> i 1500) (printf "~a\n" total)))
