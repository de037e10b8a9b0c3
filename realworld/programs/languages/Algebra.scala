import scala.concurrent.*
import scala.concurrent.duration.*
import ExecutionContext.Implicits.global

enum Term:
  case Number(value: BigInt)
  case Name(text: String)
  case Sum(left: Term, right: Term)
  case Product(left: Term, right: Term)

import Term.*

def derive(term: Term): Term = term match
  case Number(_) => Number(0)
  case Name(_) => Number(1)
  case Sum(a, b) => Sum(derive(a), derive(b))
  case Product(a, b) => Sum(Product(derive(a), b), Product(a, derive(b)))

def value(term: Term)(using names: Map[String, BigInt]): BigInt = term match
  case Number(n) => n
  case Name(text) => names(text)
  case Sum(a, b) => value(a) + value(b)
  case Product(a, b) => value(a) * value(b)

lazy val primes: LazyList[Int] = 2 #:: LazyList.from(3).filter(n => primes.takeWhile(p => p * p <= n).forall(n % _ > 0))

@main def algebra(): Unit =
  given Map[String, BigInt] = Map("x" -> BigInt(10).pow(12))
  val power = Iterator.iterate[Term](Name("x"))(Product(_, Name("x"))).drop(4).next()
  println(derive(Product(Number(3), Name("x"))))
  println(value(derive(power)))
  println(primes.take(500).toVector.groupMapReduce(_ % 10)(_ => 1)(_ + _).toList.sorted)
  println(Await.result(Future.traverse(1 to 50)(n => Future(n * n)), 5.minutes).sum)
