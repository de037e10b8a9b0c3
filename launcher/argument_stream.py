"""The words that the launcher reads: JDK_JAVA_OPTIONS, then the command line, with @files expanded on the way."""

from pyjava.launcher.errors import LaunchError

VARIABLE = "JDK_JAVA_OPTIONS"


class Word:
    def __init__(self, text: str, *, from_variable: bool = False, file: str | None = None) -> None:
        self.text = text
        self.from_variable = from_variable
        self.file = file
        self.may_name_file = file is None  # an @file does not name further ones


class ArgumentStream:
    """Expands an @file only on reaching it, so that whatever follows the main class stays as it was given."""

    def __init__(self, arguments: list[str], variable: str | None) -> None:
        self.expands_files = True
        words = [Word(text, from_variable=True) for text in _split(variable)] if variable else []
        self._reversed = [*words, *map(Word, arguments)][::-1]

    def peek(self) -> Word | None:
        while self._reversed:
            word = self._reversed[-1]
            if not (self.expands_files and word.may_name_file and word.text.startswith("@") and word.text != "@"):
                return word
            if word.text.startswith("@@"):
                word.text, word.may_name_file = word.text[1:], False
            else:
                self._expand(self.take())
        return None

    def take(self) -> Word:
        return self._reversed.pop()

    def put_back(self, words: list[Word]) -> None:
        self._reversed += reversed(words)

    def rest(self) -> list[str]:
        return [word.text for word in reversed(self._reversed)]

    def _expand(self, word: Word) -> None:
        from pyjava.launcher.argument_files import read_argument_file

        texts = read_argument_file(word.text[1:])
        self.put_back([Word(text, from_variable=word.from_variable, file=word.text) for text in texts])


def _split(variable: str) -> list[str]:
    from pyjava.launcher.argument_files import split_variable

    if (words := split_variable(variable)) is None:
        raise LaunchError(f"Error: Unmatched quote in environment variable {VARIABLE}")
    return words
