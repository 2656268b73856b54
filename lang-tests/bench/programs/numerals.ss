(import (chezscheme))
(define signs
  '((1000 . "M") (900 . "CM") (500 . "D") (400 . "CD") (100 . "C") (90 . "XC") (50 . "L")
    (40 . "XL") (10 . "X") (9 . "IX") (5 . "V") (4 . "IV") (1 . "I")))
(define (worth c)
  (case c [(#\M) 1000] [(#\D) 500] [(#\C) 100] [(#\L) 50] [(#\X) 10] [(#\V) 5] [else 1]))
(define (write-numeral n signs)
  (cond [(= n 0) ""]
        [(< n (caar signs)) (write-numeral n (cdr signs))]
        [else (string-append (cdar signs) (write-numeral (- n (caar signs)) signs))]))
(define (read-numeral s)
  (let ([size (string-length s)])
    (if (= size 0)
        0
        (let ([first (worth (string-ref s 0))] [rest (read-numeral (substring s 1 size))])
          (if (and (> size 1) (< first (worth (string-ref s 1)))) (- rest first) (+ rest first))))))
(printf "~a\n"
  (do ([round 1 (+ round 1)]
       [total 0 (do ([n round (+ n 1)] [sum total (+ sum (read-numeral (write-numeral n signs)))])
                  ((> n 3999) sum))])
    ((> round 200) total)))
