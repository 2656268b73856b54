(import (chezscheme))

(define (place row n column rising falling)
  (define (mark! c taken)
    (vector-set! column c taken)
    (vector-set! rising (+ row c) taken)
    (vector-set! falling (+ (- row c) n) taken))
  (if (= row n)
      1
      (let loop ([c 0] [count 0])
        (cond [(= c n) count]
              [(or (vector-ref column c)
                   (vector-ref rising (+ row c))
                   (vector-ref falling (+ (- row c) n)))
               (loop (+ c 1) count)]
              [else (mark! c #t)
                    (let ([found (place (+ row 1) n column rising falling)])
                      (mark! c #f)
                      (loop (+ c 1) (+ count found)))]))))
(define (flags n) (make-vector n #f))
(do ([r 0 (+ r 1)] [total 0 (+ total (place 0 12 (flags 12) (flags 24) (flags 24)))])
    ((= r 5) (printf "~a\n" total)))
