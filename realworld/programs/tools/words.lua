local squares = coroutine.wrap(function() for n = 1, 5 do coroutine.yield(n * n) end end)
for square in squares do io.write(square, " ") end
print(("a b a"):gsub("%w", string.upper), pcall(error, "stop"))
