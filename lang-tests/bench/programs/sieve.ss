(import (chezscheme))

(define (count-primes n)
  (let ([prime (make-vector (+ n 1) #t)])
    (let loop ([i 2] [count 0])
      (cond [(> i n) count]
            [(vector-ref prime i)
             (do ([j (* i i) (+ j i)]) ((> j n)) (vector-set! prime j #f))
             (loop (+ i 1) (+ count 1))]
            [else (loop (+ i 1) count)]))))
(do ([r 1 (+ r 1)] [total 0 (+ total (count-primes (+ 200000 r)))])
    ((> r 200) (printf "~a\n" total)))
