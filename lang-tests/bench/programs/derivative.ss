(import (chezscheme))
(define (sum a b)
  (cond [(eqv? a 0) b] [(eqv? b 0) a] [else (list '+ a b)]))
(define (product a b)
  (cond [(or (eqv? a 0) (eqv? b 0)) 0] [(eqv? a 1) b] [(eqv? b 1) a] [else (list '* a b)]))
(define (derive e)
  (cond [(number? e) 0]
        [(eq? e 'x) 1]
        [(eq? (car e) '+) (sum (derive (cadr e)) (derive (caddr e)))]
        [else (sum (product (derive (cadr e)) (caddr e)) (product (cadr e) (derive (caddr e))))]))
(define (value e x)
  (cond [(number? e) e]
        [(eq? e 'x) x]
        [(eq? (car e) '+) (+ (value (cadr e) x) (value (caddr e) x))]
        [else (* (value (cadr e) x) (value (caddr e) x))]))
(define (formula)
  (do ([root 1 (+ root 1)] [e 1 (product e (sum 'x root))])
      ((> root 7) (do ([order 0 (+ order 1)] [e e (derive e)]) ((= order 4) e)))))
(printf "~a\n" (do ([round 1 (+ round 1)] [total 0 (+ total (value (formula) (mod round 10)))]) ((> round 3000) total)))
