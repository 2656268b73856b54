(import (chezscheme))

(define (listing first count)
  (call-with-string-output-port
    (lambda (port)
      (do ([i first (+ i 1)]) ((= i (+ first count)))
        (unless (= i first) (put-string port ", "))
        (put-string port "item ")
        (display i port)))))
(define (sevens text)
  (do ([i 0 (+ i 1)] [count 0 (if (char=? (string-ref text i) #\7) (+ count 1) count)])
      ((= i (string-length text)) count)))
(do ([r 1 (+ r 1)]
     [total 0 (let ([text (listing (* r 1000) 1000)])
                (+ total (string-length text) (sevens text)))])
    ((> r 3000) (printf "~a\n" total)))
