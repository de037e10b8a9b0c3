"""How machine code calls: `code(link, frame, room, word, word, word)`.

`frame` is the caller's, and holds any further arguments; `room` is how many more frames the stack may take. Arguments
are borrowed. The outcome is a pair of words: the result, and 0 or what was thrown. Both are owned. A Python exception
that Java may not catch has its low bit set.
"""

PARAMETERS = "ptr %link, ptr %frame, i64 %room, i64 %first, i64 %second, i64 %third"
REGISTERS = ("%first", "%second", "%third")
OUTCOME = "{i64, i64}"

# The words of a frame: the caller's frame, its sites, the key of the current one, and outgoing arguments.
FRAME_CALLER, FRAME_SITES, FRAME_SITE, FRAME_ARGUMENTS = range(4)
# A function that enters monitors notes their objects in the words before its frame, downwards, for thread dumps.
LOCK_NOTES = 8

# In baseline code, the low bits of a site's key tell the instruction, and the others the position of its link name.
SITE_OFFSET_BITS = 16

# How a value of each kind travels in a word, as the routines name it.
WORD_KINDS = {kind: ord(word) for kind, word in zip("IJFDAV", "JJDDAV", strict=True)}

LINKING_ROOM = 20  # frames: enough to reach `with vm.stack`, and so few that this ends an endless recursion
SPARE_ROOM = 200  # frames that the VM's own work gets on top of what Java code has left

MAX_METHOD_SIZE = 8000  # bytes of bytecode that are compiled, as in HotSpot
