"""The agent's options and its wire, with no JDK. Whatever a client does, the program goes on."""

import random
import re
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from support import jdwp_client as jdwp
from support.debugging import RUNNING, SUSPENDED, Debuggee, agent
from support.fixtures import classes_of
from support.jdwp_client import HEADER, Client, connect, pack
from support.launch import HANG_SECONDS, HOME, PYJAVA
from support.scripts import run_script

TILL = classes_of("debugger/Till")
RETURN_LINE, COUNT_SLOT, EACH_SLOT = 11, 1, 2  # of Till.price


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda settings: stack.enter_context(Debuggee([*PYJAVA, agent(settings), "-cp", TILL, "Till"], tmp_path))


@pytest.fixture
def running(start):
    till = start(RUNNING)
    till.port = till.next_port()
    till.read_through("ready\n")
    return till


def stop_in_price(client, till):
    client.break_at("Till", "price", RETURN_LINE)
    till.say("tea")
    return client.await_event(jdwp.BREAKPOINT)[0]


def listening_addresses(port):
    """As Linux writes them: in hexadecimal, with the bytes of each word reversed."""
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    return re.findall(rf": (\w+):{port:04X} \w+:0000 0A ", tables)


@pytest.mark.skipif(not (HOME / "lib/libjdwp.so").exists(), reason="this HotSpot has no debugger agent")
@pytest.mark.parametrize("options", ["", "=server=y", "=colour=red", "=transport=dt_socket,server=maybe"])
def test_bad_options_are_refused_as_by_java(same_as_java, options):
    assert "ERROR: JDWP" in str(same_as_java(f"-agentlib:jdwp{options}", "-cp", TILL, "Till"))


@pytest.mark.parametrize(
    ("settings", "complaint", "status"),
    [
        ("server=n", "must have a connection address", 1),
        ("server=y,address=127.0.0.1:65536", "invalid port number", 2),
        ("server=y,address=127.0.0.1:{taken}", "Address already in use", 2),
        ("server=n,address=127.0.0.1:{deaf}", "Connection refused", 2),
        ("server=y,address=127.0.0.1:0,timeout=1", "timed out waiting for connection", 0),
    ],
)
def test_a_transport_that_fails_runs_no_program(start, settings, complaint, status):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        output, actual = start(settings.format(taken=taken.getsockname()[1], deaf=deaf.getsockname()[1])).end()
    assert complaint in output and "ready\n" not in output and "Traceback" not in output
    assert actual == status


def test_a_port_alone_means_loopback(start):
    till = start("server=y,suspend=n,address=0")
    assert listening_addresses(till.next_port()) == ["0100007F"]
    assert till.end() == ("ready\n0\n", 0)


def test_a_session_from_the_start_to_the_end(start):
    till = start(SUSPENDED)
    with Client(connect(till.next_port())) as client:
        main, _ = client.await_event(jdwp.VM_START)
        assert client.ask(jdwp.ID_SIZES).take("IIIII") == [8] * 5
        client.ask(jdwp.SET_REQUEST, "BBIBs", jdwp.CLASS_PREPARE, jdwp.SUSPEND_ALL, 1, jdwp.CLASS_MATCH, "Til*")
        client.ask(jdwp.RESUME)
        thread, data = client.await_event(jdwp.CLASS_PREPARE)
        assert (thread, data.take("BQs")[2]) == (main, "LTill;")
        client.break_at("Till", "price", RETURN_LINE)
        client.ask(jdwp.RESUME)
        till.say("tea")
        assert client.await_event(jdwp.BREAKPOINT)[0] == main
        assert (client.read_int(main, COUNT_SLOT), client.read_int(main, EACH_SLOT)) == (2, 30)
        client.write_int(main, COUNT_SLOT, 7)
        till.process.stdin.close()
        client.ask(jdwp.RESUME)
        client.await_event(jdwp.VM_DEATH)
    assert till.end() == ("ready\n210\n1\n", 0)


def test_the_vm_connects_to_a_debugger_and_exits_at_its_command(start):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(HANG_SECONDS)
        till = start(f"address=127.0.0.1:{server.getsockname()[1]}")
        with Client(server.accept()[0]) as client:
            client.await_event(jdwp.VM_START)
            client.ask(jdwp.EXIT, "i", 42)
            assert till.end() == ("", 42)


def test_each_capability_agrees_with_its_command(running):
    with Client(connect(running.port)) as client:
        thread = stop_in_price(client, running)
        till, frame = client.find_class("Till"), client.top_frame(thread)
        sales, price = client.find_member(jdwp.FIELDS, till, "sales"), client.find_member(jdwp.METHODS, till, "price")
        # By the place of the capability in the reply.
        commands = {
            0: (jdwp.SET_REQUEST, pack("BBIBQQ", 21, 0, 1, jdwp.FIELD_ONLY, till, sales)),  # watch modification
            1: (jdwp.SET_REQUEST, pack("BBIBQQ", 20, 0, 1, jdwp.FIELD_ONLY, till, sales)),  # watch access
            2: ((6, 3), pack("QQ", till, price)),  # bytecodes
            4: ((11, 8), pack("Q", thread)),  # owned monitors
            5: ((11, 9), pack("Q", thread)),  # the contended monitor
            6: ((9, 5), pack("Q", thread)),  # a monitor's state
            7: ((1, 18), pack("I", 0)),  # redefine classes
            12: ((2, 12), pack("Q", till)),  # the source debug extension
            13: (jdwp.SET_REQUEST, pack("BBI", jdwp.VM_DEATH, 0, 0)),
            14: ((1, 19), pack("s", "Java")),  # the default stratum
            15: ((2, 16), pack("Qi", till, 1)),  # instances
            16: (jdwp.SET_REQUEST, pack("BBI", 43, 0, 0)),  # monitor events
            17: ((11, 13), pack("Q", thread)),  # the frames of owned monitors
            19: ((2, 18), pack("Q", till)),  # the constant pool
            20: ((11, 14), pack("Qci", thread, b"I", 60)),  # force an early return
            10: ((16, 4), pack("QQ", thread, frame)),  # pop frames
        }
        claimed = client.ask(jdwp.CAPABILITIES).take("?" * 32)
        works = {place: client.send(*command)[0] != jdwp.NOT_IMPLEMENTED for place, command in commands.items()}
        assert works == {place: claimed[place] for place in commands}
        assert all(claimed[:3]) and claimed[7]
        assert client.send((99, 99))[0] == jdwp.NOT_IMPLEMENTED


def test_a_string_may_be_modified_utf8_as_eclipse_sends_it(running):
    with Client(connect(running.port)) as client:
        client.ask(jdwp.SUSPEND)  # which keeps the new strings alive
        for text in ("\0é😀".encode(), b"\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80"):
            error, made = client.send(jdwp.CREATE_STRING, pack("I", len(text)) + text)
            assert error == 0
            assert client.ask(jdwp.STRING_VALUE, "Q", *made.take("Q")).take("s") == ["\0é😀"]


def test_a_debugger_that_leaves_lets_a_suspended_program_go(running):
    farewells = [
        b"",
        HEADER.pack(HEADER.size, 1, 0, 0x0106),  # a proper Dispose
        HEADER.pack(HEADER.size, 1, 0, 0x0101)[:5],
        HEADER.pack(HEADER.size + 100, 1, 0, 0x0102) + b"short",
        HEADER.pack(3, 1, 0, 0x0101),
        HEADER.pack(2**31 - 1, 1, 0, 0x0101),
        HEADER.pack(2**32 - 1, 1, 0, 0x0101),
    ]
    port = running.port
    for farewell in farewells:
        with Client(connect(port)) as client:
            stop_in_price(client, running)
            client.ask(jdwp.SUSPEND)
            client.socket.sendall(farewell)
        port = running.next_port(along_with="60")
    running.say("jam")  # the breakpoints have gone too
    assert running.end() == (f"60\n{len(farewells) + 1}\n", 0)


def test_what_is_no_debugger_keeps_none_out(start):
    till = start(SUSPENDED)
    port = till.next_port()
    for greeting in (b"", b"JDWP-", b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 100_000):
        with connect(port) as stranger, suppress(ConnectionError):
            stranger.sendall(greeting)
        till.read_through("Debugger failed to attach.*\n")
    with Client(connect(port)) as client:
        client.await_event(jdwp.VM_START)
    output, status = till.end()
    assert output.endswith("ready\n0\n") and status == 0


@pytest.mark.parametrize("seed", range(2))
def test_random_packets_get_replies(running, seed):
    chance = random.Random(seed)
    # These would end the session, or do just what they say to the program.
    spared = {(1, 6), (1, 9), (1, 10), (3, 2), (3, 3), (3, 4), (5, 1), (9, 3), (9, 6), (11, 3), (11, 10), (11, 11)}
    spared |= {(11, 14), (13, 3), (16, 2), (16, 4)}
    commands = [(group, number) for group in range(20) for number in range(23) if (group, number) not in spared]
    with Client(connect(running.port)) as client:
        thread = stop_in_price(client, running)
        till = client.find_class("Till")
        ids = [thread, till, client.top_frame(thread), client.find_member(jdwp.METHODS, till, "price"), 0, 2**64 - 1]
        ids += [client.find_member(jdwp.FIELDS, till, "sales"), client.find_class("java/lang/String")]
        pieces = [
            *[lambda: pack("Q", chance.choice(ids))] * 4,
            *[lambda: pack("i", chance.choice([0, 1, 2, -1, 2**31 - 1, -(2**31)]))] * 2,
            lambda: pack("s", chance.choice(["", "LTill;", "[", "*", "é"])),
            lambda: chance.randbytes(chance.randrange(3)),
        ]
        errors = set()
        for _ in range(10):
            for command in commands:
                data = b"".join(chance.choice(pieces)() for _ in range(chance.randrange(6)))
                errors.add(error := client.send(command, data)[0])
                if error == jdwp.NOT_IMPLEMENTED and not data:
                    commands = [each for each in commands if each != command]
        assert {0, 20, 21} <= errors  # success, a bad object and a bad class
    assert running.end() == ("60\n1\n", 0)


def test_a_vm_inside_python_is_debugged_and_then_freed(tmp_path):
    assert "210 True True" in run_script(
        tmp_path,
        f"""
        import gc, io, os, re, sys, time, weakref
        from concurrent.futures import ThreadPoolExecutor
        sys.path.insert(0, {str(Path(__file__).parents[1])!r})
        from support import jdwp_client as jdwp

        def live():
            output = io.StringIO()
            vm = pyjava.VM({str(TILL)!r}, options=[{agent(RUNNING)!r}], stdout=output)
            till = vm.load_class("Till")
            till.price("first", 1)
            while not output.getvalue().endswith("\\n"):
                time.sleep(0.01)
            port = int(re.search(r"address: (\\d+)", output.getvalue())[1])
            with jdwp.Client(jdwp.connect(port)) as client, ThreadPoolExecutor(1) as pool, vm:
                client.break_at("Till", "price", {RETURN_LINE})
                price = pool.submit(till.price, "tea", 2)
                client.write_int(client.await_event(jdwp.BREAKPOINT)[0], {COUNT_SLOT}, 7)
                client.ask(jdwp.RESUME)
                print(price.result(), end=" ")
                pool.submit(till.price, "jam", 2)
                client.await_event(jdwp.BREAKPOINT)  # it closes with that thread suspended
                return weakref.ref(vm._machine)

        files = os.listdir("/proc/self/fd")
        machine = live()
        for _ in range(500):
            gc.collect()
            if is_freed := not machine() and len(os.listdir("/proc/self/task")) == 1:
                break
            time.sleep(0.02)
        print(is_freed, os.listdir("/proc/self/fd") == files)
        """,
    )
