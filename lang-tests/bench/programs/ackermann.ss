(import (chezscheme))

(define (ack m n)
  (cond [(= m 0) (+ n 1)]
        [(= n 0) (ack (- m 1) 1)]
        [else (ack (- m 1) (ack m (- n 1)))]))
(do ([n 1 (+ n 1)] [total 0 (+ total (ack 3 n))])
    ((> n 10) (printf "~a\n" total)))
