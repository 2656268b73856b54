(import (chezscheme))
(define-record-type point (fields x y))
(define (side a b p)
  (fl- (fl* (fl- (point-x b) (point-x a)) (fl- (point-y p) (point-y a)))
       (fl* (fl- (point-y b) (point-y a)) (fl- (point-x p) (point-x a)))))
(define (corners points a b)
  (let next ([points points] [outside '()] [farthest #f] [most 0.0])
    (cond [(pair? points)
           (let* ([p (car points)] [distance (side a b p)])
             (cond [(fl> distance most) (next (cdr points) (cons p outside) p distance)]
                   [(fl> distance 0.0) (next (cdr points) (cons p outside) farthest most)]
                   [else (next (cdr points) outside farthest most)]))]
          [farthest
           (let ([outside (reverse! outside)])
             (+ (corners outside a farthest) (corners outside farthest b)))]
          [else 1])))
(define (share seed n) (fl/ (fixnum->flonum (mod seed n)) (fixnum->flonum n)))
(define west (make-point -1.0 0.5))
(define east (make-point 2.0 0.5))
(let rounds ([round 0] [seed 1] [total 0])
  (if (= round 1500)
      (printf "~a\n" total)
      (let fill ([i 0] [seed seed] [points '()])
        (if (= i 4000)
            (let ([points (reverse! points)])
              (rounds (+ round 1) seed (+ total (corners points west east) (corners points east west))))
            (let ([seed (mod (* seed 48271) 2147483647)])
              (fill (+ i 1) seed (cons (make-point (share seed 10007) (share seed 9973)) points)))))))
