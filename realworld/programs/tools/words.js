var counts = {};
"the quick brown fox jumps over the lazy dog the end".split(/\s+/).forEach(function (word) {
    counts[word] = (counts[word] || 0) + 1;
});
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
var list = new java.util.ArrayList();
list.add(fib(18).toFixed(2));
try { null.x; } catch (error) { list.add(error.name); }
print(JSON.stringify(counts), list, new Date(0).toISOString(), 0.1 + 0.2);
