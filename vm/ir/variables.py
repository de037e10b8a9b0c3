"""The names of the typed form's variables, which tier 1's frames have too. Each ends in a kind and a number.

`i3` is local variable 3 holding an int, `sa0` is the bottom of the operand stack between blocks, and `tj1` is a
temporary within one block.
"""

CAUGHT = "sa0"  # holds the throwable on entry to a landing block
LOCK = "lock"  # in tier 1, the object that a synchronized method has locked


def local_variable(kind: str, slot: int) -> str:
    return f"{kind.lower()}{slot}"


def stack_variable(kind: str, position: int) -> str:
    return f"s{kind.lower()}{position}"


def temporary_variable(kind: str, number: int) -> str:
    return f"t{kind.lower()}{number}"


def kind_of_variable(name: str) -> str:
    return name[name[0] in "st"].upper()


def slot_of(local: str) -> int:
    return int(local[1:])


def is_local(name: str) -> bool:
    return name[0] not in "st"


def is_on_stack(name: str) -> bool:
    return name[0] == "s"


def is_temporary(name: str) -> bool:
    return name[0] == "t"


def is_local_reference(name: str) -> bool:
    return name[0] == "a" and name[1:].isdecimal()


def is_operand_reference(name: str) -> bool:
    """This and the next also take the names that tier 1 adds."""
    return name.startswith(("sa", "ta"))


def is_reference(name: str) -> bool:
    return name.startswith(("a", "sa", "ta"))
