(import (chezscheme))

(let loop ([i 1] [j 0] [total 0] [hits 0])
  (cond [(> i 10000) (printf "~a\n" (+ total hits))]
        [(= j 10000) (loop (+ i 1) 0 total hits)]
        [else (let ([total (+ total i j)])
                (if (> total 1000000)
                    (loop i (+ j 1) (- total 1000000) (+ hits 1))
                    (loop i (+ j 1) total hits)))]))
