(import (chezscheme))
(define (without row column)
  (if (= column 0) (cdr row) (cons (car row) (without (cdr row) (- column 1)))))
(define (minor rows column) (map (lambda (row) (without row column)) (cdr rows)))
(define (determinant rows)
  (if (null? (cdr rows))
      (caar rows)
      (do ([rest (car rows) (cdr rest)]
           [column 0 (+ column 1)]
           [sign 1 (- sign)]
           [total 0 (+ total (* sign (car rest) (determinant (minor rows column))))])
          ((null? rest) total))))
(define seed 1)
(define (entry)
  (set! seed (mod (* seed 48271) 2147483647))
  (- (mod seed 9) 4))
(define (eight make)
  (do ([i 0 (+ i 1)] [items '() (cons (make) items)]) ((= i 8) (reverse items))))
(do ([round 0 (+ round 1)]
     [total 0 (+ total (determinant (eight (lambda () (eight entry)))))])
    ((= round 40) (printf "~a\n" total)))
