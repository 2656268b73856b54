(import (chezscheme))
(define (by-table coins amount)
  (let ([ways (make-vector (+ amount 1) 0)])
    (vector-set! ways 0 1)
    (for-each
      (lambda (coin)
        (do ([sum coin (+ sum 1)]) ((> sum amount))
          (vector-set! ways sum (mod (+ (vector-ref ways sum) (vector-ref ways (- sum coin))) 1000000007))))
      coins)
    (vector-ref ways amount)))
(define (by-recursion coins amount)
  (cond [(= amount 0) 1]
        [(or (< amount 0) (null? coins)) 0]
        [else (+ (by-recursion (cdr coins) amount) (by-recursion coins (- amount (car coins))))]))
(define coins '(1 2 5 10 20 50 100 200))
(do ([amount 10000 (+ amount 1)] [total (by-recursion (reverse coins) 320) (+ total (by-table coins amount))])
    ((> amount 10300) (printf "~a\n" total)))
