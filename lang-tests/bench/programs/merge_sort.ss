(import (chezscheme))
(define (merge-lists a b)
  (cond [(null? a) b]
        [(null? b) a]
        [(<= (car a) (car b)) (cons (car a) (merge-lists (cdr a) b))]
        [else (cons (car b) (merge-lists a (cdr b)))]))
(define (merge-sort xs n)
  (if (<= n 1)
      xs
      (let ([middle (div n 2)])
        (merge-lists (merge-sort (list-head xs middle) middle)
                     (merge-sort (list-tail xs middle) (- n middle))))))
(define (main)
  (let round ([left 20] [seed 7] [check 0])
    (if (= left 0)
        check
        (let fill ([i 0] [seed seed] [xs '()])
          (if (< i 40000)
              (let ([seed (mod (* seed 48271) 2147483647)])
                (fill (+ i 1) seed (cons (mod seed 100000) xs)))
              (round (- left 1) seed
                     (fold-left (lambda (check x) (mod (+ (* check 31) x) 1000000007))
                                check (merge-sort xs 40000))))))))
(printf "~a\n" (main))
