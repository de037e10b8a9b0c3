"""The JDK's jdb shows the same on pyjava as on HotSpot, reply by reply."""

import re

import pytest
from support.machine_code import AT_LOOPS, OPTIMISED, only

pytestmark = pytest.mark.slow


@pytest.fixture(params=[{}, AT_LOOPS], ids=["whole", "at-loops"])
def both_vms_compiling(request, compare_vms, counting, monkeypatch):
    """pyjava runs `Running` as machine code until a debugger comes."""
    for name, value in (only("Running") | request.param).items():
        monkeypatch.setenv(name, value)
    return compare_vms([*counting.command, *OPTIMISED])


def thread_id(jdb, name, group="main"):
    with jdb.off_the_record():
        return re.search(rf"\)(\d+) +{name} ", jdb.ask(f"threads {group}"))[1]


def forget_offsets(jdb):
    """HotSpot's agent misses the first instruction when it takes up stepping again, in a handler or in a callee."""
    jdb.transcript = re.sub(r" bci=\d+", "", jdb.transcript)


def test_breakpoints(both_vms):
    for vm in both_vms:
        vm.debug("Stops").follow("""
            stop in Stops.main                      | Deferring
            cont                                    | Set deferred | Breakpoint hit | @start
            stop at Stops:1                         | No code at line 1
            stop at Stops:@loop                     | Set breakpoint
            stop in Stops.twice                     | overloaded
            stop in Stops.twice(int)
            cont                                    | @loop
            cont                                    | @int
            clear Stops.twice(int)                  | Removed
            cont                                    | @loop
            print turn                              | turn = 1
            clear Stops:@loop                       | Removed
            stop in Stops$Box.<clinit>
            stop in Stops$Box.<init>
            stop at Stops$Named:@default
            stop in Stops.twice(java.lang.String)
            stop at Stops:@lambda
            cont                                    | @initialiser
            where                                   | [2] Stops.main
            cont                                    | Stops$Box.<init>()
            cont                                    | @default
            cont                                    | @text
            cont                                    | @lambda
            where                                   | [1] Stops.lambda$main$0
            locals                                  | base = 6 | number = 10
            cont                                    | The application exited
        """)
        vm.finish("namednamed ")


def test_breakpoints_in_the_library_and_in_intrinsics(both_vms):
    for vm in both_vms:
        vm.debug("Stops").follow("""
            stop at Stops:@again
            cont                                    | @again
            stop in java.lang.String.hashCode       | Set breakpoint
            stop in java.lang.Math.max(int,int)     | Set breakpoint
            stop in java.util.Objects.requireNonNullElse
            cont                                    | java.lang.String.hashCode()
            wherei                                  | [2] Stops.library
            clear java.lang.String.hashCode
            print this                              | "second"
            cont                                    | java.lang.Math.max()
            locals
            clear java.lang.Math.max(int,int)
            step up                                 | Stops.library()
            cont                                    | java.util.Objects.requireNonNullElse()
            clear java.util.Objects.requireNonNullElse
            cont                                    | The application exited
        """)
        vm.finish("namednamed ")


def test_steps(both_vms):
    for vm in both_vms:
        vm.debug("Steps").follow("""
            stop in Steps.calls
            cont        | @first
            step        | Step completed | @square
            stepi       | @square | bci=1
            stepi       | bci=2
            next        | @area
            step        | @first
            step        | @second
            step        | @square
            step up     | @second
            next        | @third
            step        | @test
            next        | @recurse
            next        | @product
            locals      | number = 3 | rest = 2
            next        | @third
            next        | @for
            next        | @body
            next        | @for
            next        | @body
            next        | @for
            next        | @print
            step        | Steps.calls()
            step        | Steps.main()
        """)
        vm.finish("24\n33\n81\n")


def test_steps_across_throws(both_vms):
    for vm in both_vms:
        jdb = vm.debug("Steps")
        jdb.follow("""
            stop at Steps:@throw
            cont        | @throw
            step        | @finally
            step
            step        | @catch
            cont        | @throw
            step up     | @finally
            step up     | @catch
            clear Steps:@throw
            stop at Steps:@try
            cont        | @try
            next        | @catch
            print turn  | turn = 2
        """)
        forget_offsets(jdb)
        vm.finish("24\n33\n81\n")


def test_steps_through_lambdas_and_the_library(both_vms):
    for vm in both_vms:
        jdb = vm.debug("Steps")
        jdb.follow("""
            stop in Steps.indirect
            cont        | @table
            step        | @supplier
            stop at Steps:@get
            cont        | @get
            step        | @supplier | lambda$indirect$0
            step        | @square
            step up     | @supplier
            step up     | Steps$$Lambda
            step up     | @get
            next        | @each
            step        | @callback
            where       | forEach
            step up     | Steps$$Lambda
            step        | @callback
            print each  | each = "2"
            step up     | Steps$$Lambda
            step up     | forEach
            step up     | Steps.indirect()
        """)
        forget_offsets(jdb)
        vm.finish("24\n33\n81\n")


def test_steps_into_the_library_and_its_intrinsics(both_vms, home):
    if not (home / "bin/javac").exists():
        pytest.skip("only a JDK's library has the line numbers that a step needs")
    for vm in both_vms:
        vm.debug("Stops").follow("""
            stop at Stops:@again
            cont            | @again
            exclude none
            step            | @library
            step            | java.lang.String.hashCode()
            step up         | @library
            next
            step            | java.lang.Math.max()
            step            | Stops.library()
            step
            step            | java.lang.Integer.valueOf()
            trace methods
            cont            | Method entered | java.lang.Integer.<init>()
            untrace
        """)
        vm.finish("namednamed ")


def test_steps_that_meet_breakpoints_and_leave_an_initialiser(both_vms):
    for vm in both_vms:
        vm.debug("Steps").follow("""
            stop in Steps.calls
            cont                        | @first
            stop at Steps:@area
            next                        | Breakpoint hit | @area
            clear Steps:@area
            cont                        | Step completed | @second
            stop at Steps:@third
            next                        | Step completed | Breakpoint hit | @third
            stop in Steps$Table.<clinit>
            cont                        | @initialiser
            where                       | [1] Steps$Table.<clinit> | [2] Steps.indirect
            next                        | @more
            next                        | Steps.indirect()
        """)
        vm.finish("24\n33\n81\n")


def test_caught_exceptions(both_vms):
    for vm in both_vms:
        jdb = vm.debug("Throws")
        jdb.follow("""
            stop in Throws.main
            cont                                    | @start
            catch caught java.lang.RuntimeException
            cont        | Throws$Refusal (to be caught at: Throws.main() | @refuse
            locals      | why = "first"
            cont        | java.lang.ArithmeticException | @divide
            cont        | java.lang.NullPointerException | @null
            cont        | java.lang.ArrayIndexOutOfBoundsException | @index
            cont        | java.lang.ClassCastException | @cast
            cont        | java.lang.NegativeArraySizeException | @negative
            step        | Throws.main()
            cont        | java.lang.NumberFormatException | java.lang.Integer.parseInt()
        """)
        with jdb.off_the_record():  # HotSpot stops in the native's frame, and pyjava in its caller's
            jdb.ask("cont", "java.lang.ArrayStoreException (to be caught at: Throws.main()")
            jdb.ask("where", "Throws.provoke")
        jdb.follow("""
            ignore caught java.lang.RuntimeException
            cont        | Throws$Refusal (uncaught) | Throws.main()
            cont        | The application exited
        """)
        vm.finish('finally\nException in thread "main" Throws$Refusal: second', 1)


def test_exceptions_of_one_class(both_vms):
    for vm in both_vms:
        vm.debug("Throws").follow("""
            ignore uncaught java.lang.Throwable
            catch uncaught java.lang.ArithmeticException
            catch all Throws$Refusal    | Deferring
            cont                        | to be caught | @refuse
            cont                        | to be caught | @refuse
            print why                   | "second"
            next                        | @finally
            cont                        | (uncaught)
            cont                        | The application exited
        """)
        vm.finish("Throws$Refusal: second", 1)


def test_reading_values(both_vms):
    for vm in both_vms:
        vm.debug("Values").follow("""
            stop at Values:@inspect
            cont                        | @inspect
            locals                      | b = -128 | c = é | j = -9223372036854775807 | f = 0.1 | nothing = null
            dump account                | balance: 5 | Values$Base.serial: 1099511627776 | BANK: "Zoë's 😀"
            dump numbers                | 1, 2, 3
            dump truths                 | true, false
            dump grid                   | instance of double[2]
            dump grid[1]                | 1.5, 2.5
            print words[1]              | = null
            print numbers.length        | = 3
            print numbers[3]            | IndexOutOfBounds
            print count * 2 + b         | = -122
            print list.size             | = 1
            print this
            up
            locals                      | outer = 1 | label = "before"
            class Values$Account        | extends: Values$Base
            class Values                | nested: Values$
            fields Values$Account       | long serial (inherited from Values$Base)
            methods Values$Base         | Values$Base describe()
            bytecodes Values fail
            lines Values fail
            classpath
        """)
        vm.finish("opened 1, calls 0")


def test_writing_values(both_vms):
    for vm in both_vms:
        vm.debug("Values").follow("""
            stop at Values:@inspect
            cont                                | @inspect
            set z = false
            set b = account.flags
            set c = 'x'
            set s = account.branch
            set count = -7
            set j = 1234567890123L
            set f = account.fee
            set d = 0.125
            set text = null
            set nothing = "something"
            set numbers[1] = 20
            set truths[1] = true
            set grid[1][0] = 9.5
            set words[1] = "b"
            set words[0] = account              | Invalid
            set account.balance = 100
            set account.rate = 2.5
            set account.next = account
            set Values$Account.opened = 41
            locals                              | count = -7 | nothing = "something"
            up
            set outer = 50
            set label = "after"
            locals                              | outer = 50
        """)
        vm.finish(
            "false -2 x 300 -7 1234567890123 1.5 0.125 null something[1, 20, 3]true9.5b[x]\n"
            "1 50 after account of 110 2.5\nopened 41"  # the first 1 was already on the operand stack
        )


def test_calls_in_expressions(both_vms):
    for vm in both_vms:
        vm.debug("Values").follow("""
            stop at Values:@inspect
            cont                                            | @inspect
            print account.deposit(count)                    | = 8
            print account.describe()                        | = "account of 8"
            print list.add(text.toUpperCase())              | = true
            print list                                      | = "[x, TEA]"
            print Values.mix(z, b, c, s, 1, 2L, f, 0.5)     | = -191.
            print java.lang.Math.max(3, 4)                  | = 4
            print text.getClass()                           | = "class java.lang.String"
            print new java.lang.StringBuilder("ab").reverse()   | = "ba"
            print new Values$Account().describe()           | = "account of 5"
            ignore uncaught java.lang.Throwable
            print Values.fail("planted")                    | Exception in expression: java.lang.IllegalStateException
            print list.get(9)                               | java.lang.IndexOutOfBoundsException
            where                                           | [1] Values.inspect
            next                                            | Values.inspect()
        """)
        vm.finish("[x, TEA]\n1 1 before account of 18 0.25\nopened 2, calls 1")


def test_watching_fields(both_vms):
    for vm in both_vms:
        vm.debug("Values").follow("""
            watch Values$Account.balance
            watch all Values$Account.opened
            watch Values$Base.serial
            watch access Values$Account.rate
            cont        | (Values$Base.serial) is 0, will be 1099511627776
            cont        | (Values$Account.balance) is 0, will be 5
            cont        | (Values$Account.opened) access encountered | @opened
            cont        | (Values$Account.opened) is 0, will be 1 | @opened
            unwatch all Values$Account.opened
            cont        | is 5, will be 15 | @deposit
            print balance                           | = 5
            watch access Values$Account.balance     | Set watch
            cont        | access encountered | @balance
            unwatch access Values$Account.balance
            cont        | (Values$Account.rate) access encountered | Values.main()
            cont        | The application exited
        """)
        vm.finish("account of 15")


def test_tracing_methods(both_vms):
    for vm in both_vms:
        jdb = vm.debug("Steps")
        jdb.follow("""
            stop in Steps.calls
            cont                    | @first
            trace methods
            cont                    | Method entered | Steps.square()
            cont                    | Method exited: return value = 4
            untrace
            stop at Steps:@try
            trace go methods
            cont                    | return value = 6 | return value = <void value> | Steps.throwing() | @try
            untrace
            clear Steps:@try
            stop in Steps.indirect
            cont                    | @table
            trace method exits
            cont                    | return value = 9
            cont                    | Steps$Table.<clinit>()
            untrace
        """)
        vm.finish("24\n33\n81\n")


def test_threads_and_monitors(both_vms):
    for vm in both_vms:
        jdb = vm.debug("Crowd")
        jdb.follow("""
            stop at Crowd:@holding
            cont                    | @holding
            threadgroups            | crowd
            threads crowd           | cond. waiting | sleeping | waiting in a monitor
            threadlocks             | Owned monitor: instance of Crowd$Lock | Owned monitor: instance of java.lang.Class
            lock Crowd.HELD         | Owned by: main, entry count: 2
            lock Crowd.AWAITED      | Not owned | Waiting thread: waiter
        """)
        with jdb.off_the_record():  # each VM has threads of its own
            jdb.ask("where all", "Crowd.await", "Crowd.park", "Crowd.sleep", "Crowd.block", "Crowd.hold")
        for name, waits_for in (("blocked", "Waiting for monitor"), ("parker", "Not waiting"), ("sleeper", "Not")):
            jdb.ask(f"thread {thread_id(jdb, name, 'crowd')}")
            jdb.ask("where", "java.lang.Thread.run")
            jdb.ask("threadlocks", "No monitors owned", waits_for)
        jdb.ask(f"interrupt {thread_id(jdb, 'waiter', 'crowd')}")
        jdb.ask("cont", "The application exited")
        vm.finish("holding\n")


def test_hot_swap(both_vms, classes):
    for vm in both_vms:
        vm.debug("Swap").follow(f"""
            stop at Greeter:@old
            cont                                                | @old
            redefine Swap {classes}/changed/Swap.class          | not implemented
            redefine Greeter {classes}/changed/Swap.class       | do not match
            redefine Greeter {classes}/changed/Greeter.class
            where                                               | <obsolete>
            stop at Swap:@call
            cont                                                | @call
            step                                                | Greeter.greet(), line=5
            next                                                | line=6
            locals                                              | added = 100
            clear Swap:@call
            stop at Greeter:7
            cont                                                | Breakpoint hit | line=7
            print count                                         | = 101
        """)
        vm.finish("old 0 1\nnew 1 101\nnew 2 201\n")


def test_a_late_debugger_stops_in_a_running_frame_and_in_a_hot_method(both_vms_compiling, counting):
    for vm in both_vms_compiling:
        jdb = vm.attach("Running", vm.start_running("Running"))
        jdb.ask("stop at Running:@line", "Set breakpoint")
        jdb.ask("stop in Running.hot", "Set breakpoint")
        vm.program.say("tea")
        jdb.await_stop("Breakpoint hit", "@line")
        jdb.follow("""
            locals              | line = "tea"
            set sum = 77
            cont                | @hot
            set number = 1
            step up             | Running.main()
        """)
        vm.finish("tea 31 77\n")
    assert counting.exits("Running.hot") > 200_000


def test_a_late_debugger_suspends_a_hot_loop_and_stops_in_it(both_vms_compiling, counting):
    for vm in both_vms_compiling:
        jdb = vm.attach("Running", vm.start_running("Running", "-Dspin=true"))
        spinner = thread_id(jdb, "spinner")
        jdb.ask(f"thread {spinner}")
        jdb.ask("where", "isn't suspended")
        with jdb.off_the_record():  # where in the loop it stops is chance
            for _ in range(3):
                jdb.ask(f"suspend {spinner}")
                jdb.ask("where", "Running.spin")
                assert jdb.ask("locals", " = ") == jdb.ask("locals")
                jdb.ask(f"resume {spinner}")
        jdb.follow("""
            suspend                 | All threads suspended
            stop at Running:@spin
            cont                    | Breakpoint hit | @spin
            threadlocks             | Owned monitor: instance of java.lang.Class
            set step = 3
            clear Running:@spin
        """)
        vm.finish("step 3\n")
    assert counting.exits("Running.isEven") > 900_000


def test_debuggers_come_and_go(both_vms):
    for vm in both_vms:
        port = vm.start_running("Running")
        for word in ("one", "three"):
            jdb = vm.attach("Running", port)
            jdb.ask("stop at Running:@line")
            vm.program.say(word)
            jdb.await_stop("@line")
            jdb.ask("print line", word)
            jdb.ask("watch all Running.isWarm")
            if word == "three":
                jdb.process.kill()
            jdb.end()
            port = vm.program.next_port(along_with=f"{word} ")
        vm.program.say("unwatched")
        vm.finish("unwatched ")


def test_the_program_connects_to_a_listening_debugger(both_vms):
    for vm in both_vms:
        jdb = vm.jdb("Stops", "-connect", "com.sun.jdi.SocketListen:localAddress=127.0.0.1,port=0")
        port = re.search(r":(\d+)\n", jdb.read_through(r"Listening at address: .*\n"))[1]
        vm.start("Stops", settings=f"server=n,address=127.0.0.1:{port}")
        jdb.await_start(is_suspended=True)
        jdb.follow("""
            stop at Stops:@lambda
            cont            | @lambda
            print number    | = 10
            cont            | The application exited
        """)
        vm.finish("namednamed ")
