(import (chezscheme))
(define-record-type heap (fields key left right))
(define (meld a b)
  (cond [(not a) b]
        [(not b) a]
        [(< (heap-key b) (heap-key a)) (meld b a)]
        [else (make-heap (heap-key a) (meld (heap-right a) b) (heap-left a))]))
(define (drain heap check)
  (if heap
      (drain (meld (heap-left heap) (heap-right heap)) (mod (+ (* check 31) (heap-key heap)) 1000003))
      check))
(let rounds ([round 0] [seed 1] [total 0])
  (if (= round 150)
      (printf "~a\n" total)
      (let fill ([i 0] [seed seed] [heap #f])
        (if (= i 5000)
            (rounds (+ round 1) seed (+ total (drain heap 0)))
            (let ([seed (mod (* seed 48271) 2147483647)])
              (fill (+ i 1) seed (meld heap (make-heap (mod seed 100000) #f #f))))))))
