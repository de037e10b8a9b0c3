import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.*

sealed interface Shape
data class Circle(val radius: Double) : Shape
data class Box(val width: Int, val height: Int) : Shape

fun Shape.area() = when (this) {
    is Circle -> Math.PI * radius * radius
    is Box -> (width * height).toDouble()
}

fun main() = runBlocking {
    val squares = (1..200).map { async(Dispatchers.Default) { delay(it % 5L); it * it } }.awaitAll()
    println(squares.sum())

    val shapes = Channel<Shape>(2)
    launch {
        repeat(6) { shapes.send(if (it % 2 == 0) Circle(it / 2.0) else Box(it, it + 1)) }
        shapes.close()
    }
    shapes.consumeAsFlow().map { it to it.area() }.filter { it.second > 1 }.collect(::println)

    println(withTimeoutOrNull(50) { try { awaitCancellation() } finally { println("cancelled") } })
    println(runCatching { coroutineScope { launch { error("a child failed") } } })
    println(sequence { var (a, b) = 0L to 1L; while (true) { yield(a); a = b.also { b += a } } }.elementAt(80))
}
