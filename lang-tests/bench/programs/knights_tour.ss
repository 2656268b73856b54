(import (chezscheme))
(define moves '((1 . 2) (2 . 1) (2 . -1) (1 . -2) (-1 . -2) (-2 . -1) (-2 . 1) (-1 . 2)))
(define (tours board x y left)
  (cond [(or (< x 0) (> x 4) (< y 0) (> y 4) (vector-ref (vector-ref board x) y)) 0]
        [(= left 1) 1]
        [else
         (vector-set! (vector-ref board x) y #t)
         (do ([rest moves (cdr rest)]
              [count 0 (+ count (tours board (+ x (caar rest)) (+ y (cdar rest)) (- left 1)))])
             ((null? rest) (vector-set! (vector-ref board x) y #f) count))]))
(define board (vector-map (lambda (_) (make-vector 5 #f)) (make-vector 5)))
(do ([y 0 (+ y 1)] [total 0 (+ total (tours board 0 y 25))]) ((= y 5) (printf "~a\n" total)))
