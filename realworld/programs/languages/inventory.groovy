import groovy.json.*
import groovy.transform.*

@Canonical
class Part {
    String name
    BigDecimal price
    int count

    def methodMissing(String method, arguments) { "$name cannot $method" }
}

def parts = new JsonSlurper().parseText('[{"name":"bolt","price":0.25,"count":40},{"name":"gear","price":12.5,"count":3}]')
        .collect { new Part(it.name, it.price, it.count) }
Integer.metaClass.getDozen = { -> delegate * 12 }
def fibonacci
fibonacci = { n -> n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()

println parts.sum { it.price * it.count }
println parts*.name.join(', ') =~ /b\w+/ ? 'has bolts' : 'no bolts'
println parts[0].spin()
println 3.dozen
println fibonacci(40)
println JsonOutput.toJson(parts.groupBy { it.count > 10 }.collectEntries { many, found -> [many, found*.toString()] })
