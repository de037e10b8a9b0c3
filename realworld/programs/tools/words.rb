Point = Struct.new(:x, :y) { def to_s = "(#{x}, #{y})" }
puts "a b a c b a".split.tally.inspect, 2**80, (1..4).map { |n| Point.new(n, n * n) }.join(" ")
puts java.util.ArrayList.new([3, 1]).to_a.sort.inspect
