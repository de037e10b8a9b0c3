"""Measure what the debugger costs a program that it does not stop. docs/performance.md describes the method."""

import socket
import statistics
import struct
import tempfile
import threading

from run import PYJAVA, SIZES, WARM_UP_SIZE, Run, require_same_output, run

AGENT = "-agentlib:jdwp=transport=dt_socket,quiet=y,"
HANDSHAKE = b"JDWP-Handshake"
SET_REQUEST, RESUME = (15, 1), (1, 9)
# What jdb asks for by itself: uncaught exceptions, and the start and end of each thread and class.
REQUESTS = [
    struct.pack(">BBiBq??", 4, 2, 1, 8, 0, False, True),
    *[struct.pack(">BBi", kind, 0, 0) for kind in (6, 7, 8, 9)],
]
REPEATS = 5


def attend(server: socket.socket) -> None:
    """Be the debugger of each VM that connects."""
    while True:
        with server.accept()[0] as connection:
            connection.sendall(HANDSHAKE)
            connection.recv(len(HANDSHAKE), socket.MSG_WAITALL)
            connection.recv(1)  # of the event that tells of the start, after which the VM is suspended
            for number, (command, data) in enumerate([*[(SET_REQUEST, each) for each in REQUESTS], (RESUME, b"")]):
                connection.sendall(struct.pack(">iiBBB", 11 + len(data), number, 0, *command) + data)
            while connection.recv(1 << 16):
                pass


def slowdown(plain: list[str], debugged: list[str], program: str, size: int, cache: str) -> float:
    def measure(options: list[str], size: int) -> Run:
        return run([*PYJAVA, *options], program, size, cache=cache)

    for options in (plain, debugged):
        measure(options, WARM_UP_SIZE)
    pairs = [[measure(options, size) for options in (plain, debugged)] for _ in range(REPEATS)]
    require_same_output(program, [each for pair in pairs for each in pair])
    without, with_debugger = (min(each.seconds for each in runs) for runs in zip(*pairs, strict=True))
    return with_debugger / without


def main() -> None:
    server = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=attend, args=(server,), daemon=True).start()
    attached = f"{AGENT}server=n,address=127.0.0.1:{server.getsockname()[1]}"
    programs = SIZES["numeric"] | SIZES["objects"] | {"Shapes exceptions": SIZES["shapes"]["Shapes exceptions"]}
    modes = {
        "Attached, against `pyjava -Xint`, small sizes": (["-Xint"], [attached], 0),
        "Listening, against `pyjava`, large sizes": ([], [f"{AGENT}server=y,suspend=n,address=0"], 1),
    }
    print("| The debugger's agent is | Geometric mean | Worst |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        for title, (plain, debugged, size) in modes.items():
            ratios = {name: slowdown(plain, debugged, name, sizes[size], cache) for name, sizes in programs.items()}
            mean, worst = statistics.geometric_mean(ratios.values()), max(ratios, key=ratios.__getitem__)
            print(f"| {title} | {mean:.2f}x | {ratios[worst]:.2f}x ({worst}) |", flush=True)


if __name__ == "__main__":
    main()
