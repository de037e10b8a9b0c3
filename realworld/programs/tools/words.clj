(defprotocol Shape (area [this]))
(defrecord Square [side] Shape (area [_] (* side side)))
(println (sort (frequencies (re-seq #"\w+" "a b a c b a"))) (area (->Square 1/3)) (reduce *' (range 1 25)))
(let [total (ref 0)]
  (doall (pmap #(dosync (alter total + %)) (range 20)))
  (println @total))
(shutdown-agents)
