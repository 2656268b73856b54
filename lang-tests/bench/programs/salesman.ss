(import (chezscheme))
(define (search gaps visited here left so-far best)
  (cond [(fl>= so-far best) best]
        [(= left 0) (flmin best (fl+ so-far (vector-ref (vector-ref gaps here) 0)))]
        [else
         (let try ([town 1] [best best])
           (cond [(= town (vector-length gaps)) best]
                 [(vector-ref visited town) (try (+ town 1) best)]
                 [else
                  (vector-set! visited town #t)
                  (let* ([gap (vector-ref (vector-ref gaps here) town)]
                         [best (search gaps visited town (- left 1) (fl+ so-far gap) best)])
                    (vector-set! visited town #f)
                    (try (+ town 1) best))]))]))
(define towns
  (let place ([i 0] [seed 48271])
    (if (= i 13)
        '()
        (cons (cons (mod seed 1000) (mod seed 997)) (place (+ i 1) (mod (* seed 48271) 2147483647))))))
(define (gap a b) (sqrt (inexact (+ (expt (- (car a) (car b)) 2) (expt (- (cdr a) (cdr b)) 2)))))
(define gaps (list->vector (map (lambda (a) (list->vector (map (lambda (b) (gap a b)) towns))) towns)))
(printf "~a\n" (exact (floor (search gaps (make-vector 13 #f) 0 12 0.0 +inf.0))))
