"""Modified UTF-8 (JVMS 4.4.7): NUL takes two bytes, and a supplementary character is two encoded surrogates."""


def decode(data: bytes) -> str:
    """Surrogate pairs are joined and lone surrogates kept. Malformed input raises UnicodeDecodeError."""
    if data.isascii():
        return data.decode()
    units = data.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def encode(text: str) -> bytes:
    if not text.isascii() and max(text) > "\uffff":
        text = "".join(map(_as_utf16_units, text))
    return text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")


def _as_utf16_units(character: str) -> str:
    offset = ord(character) - 0x10000
    return character if offset < 0 else chr(0xD800 + (offset >> 10)) + chr(0xDC00 + (offset & 0x3FF))
