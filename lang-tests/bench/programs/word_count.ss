(import (chezscheme))

(define (count-words n)
  (let ([syllables '#("ka" "to" "mi" "ra" "zu" "ne" "shi" "lo" "pa" "wen" "du" "fi" "go")]
        [counts (make-hashtable string-hash string=?)])
    (do ([i 0 (+ i 1)] [seed 48271 (modulo (* seed 48271) 2147483647)]) ((= i n))
      (let ([word (string-append (vector-ref syllables (modulo seed 13))
                                 (vector-ref syllables (modulo seed 11))
                                 (vector-ref syllables (modulo seed 7)))])
        (hashtable-update! counts word add1 0)))
    (let-values ([(words totals) (hashtable-entries counts)])
      (fold-left (lambda (check word count) (+ check (* (string-length word) count count)))
                 0 (vector->list words) (vector->list totals)))))
(printf "~a\n" (count-words 15000000))
