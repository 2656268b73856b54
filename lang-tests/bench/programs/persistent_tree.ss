(import (chezscheme))

(define-record-type node (fields key left right))
(define (insert tree key)
  (cond [(not tree) (make-node key #f #f)]
        [(< key (node-key tree))
         (make-node (node-key tree) (insert (node-left tree) key) (node-right tree))]
        [(> key (node-key tree))
         (make-node (node-key tree) (node-left tree) (insert (node-right tree) key))]
        [else tree]))
(define (total tree level)
  (if tree
      (+ level (total (node-left tree) (+ level 1)) (total (node-right tree) (+ level 1)))
      0))
(define (grow n seed)
  (let loop ([i 0] [seed seed] [tree #f])
    (if (= i n)
        tree
        (let ([seed (modulo (* seed 48271) 2147483647)])
          (loop (+ i 1) seed (insert tree (modulo seed 1000000)))))))
(do ([r 1 (+ r 1)] [check 0 (+ check (total (grow 20000 r) 1))])
    ((> r 20) (printf "~a\n" check)))
