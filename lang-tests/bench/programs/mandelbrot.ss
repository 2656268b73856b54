(import (chezscheme))

(define (escape-time cr ci)
  (let loop ([x 0.0] [y 0.0] [n 0])
    (if (and (< n 200) (<= (+ (* x x) (* y y)) 4.0))
        (loop (+ (- (* x x) (* y y)) cr) (+ (* 2.0 x y) ci) (+ n 1))
        n)))
(define (plot size)
  (do ([row 0 (+ row 1)]
       [total 0 (do ([column 0 (+ column 1)]
                     [total total (+ total (escape-time (- (/ (* 2.0 column) size) 1.5)
                                                        (- (/ (* 2.0 row) size) 1.0)))])
                    ((= column size) total))])
      ((= row size) total)))
(printf "~a\n" (plot 800))
