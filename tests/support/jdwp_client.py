"""Just enough of a debugger to test the agent without a JDK. The numbers are those of the JDWP specification."""

import socket
import struct
from itertools import count

from support.launch import HANG_SECONDS

HANDSHAKE = b"JDWP-Handshake"
HEADER = struct.Struct(">IIBH")

CLASSES_BY_SIGNATURE, DISPOSE, ID_SIZES, SUSPEND, RESUME, EXIT = (1, 2), (1, 6), (1, 7), (1, 8), (1, 9), (1, 10)
CREATE_STRING, CAPABILITIES, FIELDS, METHODS, LINE_TABLE = (1, 11), (1, 17), (2, 4), (2, 5), (6, 1)
STRING_VALUE, FRAMES, SET_REQUEST, GET_LOCALS, SET_LOCALS = (10, 1), (11, 6), (15, 1), (16, 1), (16, 2)

BREAKPOINT, CLASS_PREPARE, VM_START, VM_DEATH = 2, 8, 90, 99  # kinds of event
CLASS_MATCH, LOCATION_ONLY, FIELD_ONLY = 5, 7, 9  # modifiers
SUSPEND_ALL, CLASS = 2, 1
NOT_IMPLEMENTED = 99


def pack(layout, *values):
    """As struct does, with `s` for a string after its length. Every id is a `Q`."""
    return b"".join(
        struct.pack(">I", len(value.encode())) + value.encode() if code == "s" else struct.pack(f">{code}", value)
        for code, value in zip(layout, values, strict=True)
    )


class Data:
    def __init__(self, content):
        self.rest = content

    def take(self, layout):
        return [self._take(code) for code in layout]

    def take_list(self, layout):
        return [self.take(layout) for _ in range(self._take("I"))]

    def _take(self, code):
        size = self._take("I") if code == "s" else struct.calcsize(f">{code}")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken.decode() if code == "s" else struct.unpack(f">{code}", taken)[0]


def connect(port):
    return socket.create_connection(("127.0.0.1", port), HANG_SECONDS)


class Client:
    def __init__(self, peer):
        self.socket, self._input = peer, peer.makefile("rb")
        self._ids, self._events = count(1), []
        peer.sendall(HANDSHAKE)
        assert self._input.read(len(HANDSHAKE)) == HANDSHAKE

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._input.close()
        self.socket.close()

    def send(self, command, data=b""):
        """The reply's error code and data."""
        number = next(self._ids)
        self.socket.sendall(HEADER.pack(HEADER.size + len(data), number, 0, command[0] << 8 | command[1]) + data)
        while not (reply := self._receive()):
            pass
        assert reply[0] == number
        return reply[1:]

    def ask(self, command, layout="", *values):
        error, data = self.send(command, pack(layout, *values))
        assert error == 0
        return data

    def await_event(self, kind):
        """The next event's thread, and the data after that."""
        while not self._events:
            assert not self._receive()
        _, _, actual, _ = (data := self._events.pop(0)).take("BIBI")
        assert actual == kind
        return data.take("Q")[0] if data.rest else None, data

    def _receive(self):
        length, number, flags, code = HEADER.unpack(self._input.read(HEADER.size))
        data = Data(self._input.read(length - HEADER.size))
        return (number, code, data) if flags & 0x80 else self._events.append(data)

    def find_class(self, name):
        ((_, type_id, _),) = self.ask(CLASSES_BY_SIGNATURE, "s", f"L{name};").take_list("BQI")
        return type_id

    def find_member(self, command, type_id, name):
        return next(each[0] for each in self.ask(command, "Q", type_id).take_list("QssI") if each[1] == name)

    def break_at(self, class_name, method_name, line):
        method = self.find_member(METHODS, type_id := self.find_class(class_name), method_name)
        (table := self.ask(LINE_TABLE, "QQ", type_id, method)).take("qq")
        offset = next(offset for offset, number in table.take_list("QI") if number == line)
        self.ask(SET_REQUEST, "BBIBBQQQ", BREAKPOINT, SUSPEND_ALL, 1, LOCATION_ONLY, CLASS, type_id, method, offset)

    def top_frame(self, thread):
        return self.ask(FRAMES, "Qii", thread, 0, 1).take_list("QBQQQ")[0][0]

    def read_int(self, thread, slot):
        return self.ask(GET_LOCALS, "QQIIc", thread, self.top_frame(thread), 1, slot, b"I").take("Ici")[2]

    def write_int(self, thread, slot, value):
        self.ask(SET_LOCALS, "QQIIci", thread, self.top_frame(thread), 1, slot, b"I", value)
