(import (chezscheme))
(define (run code pc items cells)
  (let* ([step (vector-ref code pc)] [arg (cdr step)])
    (define (next items) (run code (+ pc 1) items cells))
    (case (car step)
      [(push) (next (cons arg items))]
      [(load) (next (cons (vector-ref cells arg) items))]
      [(store) (vector-set! cells arg (car items)) (next (cdr items))]
      [(add) (next (cons (+ (car items) (cadr items)) (cddr items)))]
      [(mod) (next (cons (mod (car items) arg) (cdr items)))]
      [(jump) (if (= (car items) 0) (next (cdr items)) (run code arg (cdr items) cells))]
      [else (vector-ref cells arg)])))
(define code
  '#((load . 1) (load . 0) (add . 0) (mod . 1000003) (store . 1) (load . 0)
     (push . -1) (add . 0) (store . 0) (load . 0) (jump . 0) (halt . 1)))
(printf "~a\n" (run code 0 '() (vector 3000000 0)))
