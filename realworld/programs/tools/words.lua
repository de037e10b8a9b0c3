local squares = coroutine.wrap(function() for n = 1, 5 do coroutine.yield(n * n) end end)
for _ = 1, 5 do io.write(squares(), " ") end
print(("a b a"):gsub("%w", string.upper), pcall(error, "stop"))
