"""However narrow the terminal, the text of an answer has each word whole."""

import random
import re

import pytest
from support.conflict import write_conflicting_jars
from support.terminal import on_a_terminal

from pyjava.diagnostics.explain.drawing import Tree, columns, facts, folded

LONG_FOLDER = "a-folder-whose-name-is-longer-than-any-line-of-a-terminal-with-eighty-columns-can-be"


def words_of(text):
    return sorted(re.findall(r"\(?[\w.:)]+", text))


@pytest.mark.parametrize("seed", range(4))
def test_lines_break_between_words(seed):
    chance = random.Random(seed)

    def word():
        name = "".join(chance.choices("ab.字", k=chance.choice([1, 3, 8, 20, 50])))
        return name + "(File.java:353)" * (chance.random() < 0.2)

    def sentence():
        return " ".join(word() for _ in range(chance.randint(1, 6)))

    for _ in range(25):
        texts, width = [sentence() for _ in range(6)], chance.randint(20, 120)
        root = Tree(folded(texts[0]))
        root.add(folded(*texts[1:2])).add(folded("\n".join(texts[2:])))
        flowing = [
            folded(" ".join(texts)),
            facts([("a", texts[0]), ("b", texts[1:]), ("nothing", None)]),
            columns(["a", "b"], [texts[:2], texts[2:4], ["\n".join(texts[4:])]]),
        ]
        for part, labels in zip([root, *flowing], ["", "", " a b", " a b"], strict=True):
            assert words_of(part.text(width).plain) == words_of(" ".join(texts) + labels)
            assert all(any(text in line.plain for line in part.lines(None)) for text in texts)
        for part in flowing:
            assert all(line.cell_len <= width or len(line.plain.split()) == 1 for line in part.lines(width))


def test_a_table_is_aligned():
    drawn = columns(["ms", "class", "jar"], [(1.5, "A", "a.jar"), (100.25, "Longer", "b.jar")], numeric=1)
    assert drawn.text(80).plain.splitlines() == [
        "     ms  class   jar",
        "    1.5  A       a.jar",
        " 100.25  Longer  b.jar",
    ]


def test_a_long_path_stays_whole_in_a_pipe_and_on_a_terminal(pyjava, tmp_path):
    (tmp_path / LONG_FOLDER).mkdir()
    write_conflicting_jars(tmp_path / LONG_FOLDER)
    arguments = "--explain=code:Greeter", "-cp", f"{LONG_FOLDER}/new.jar"
    assert f"{LONG_FOLDER}/new.jar" in pyjava(*arguments, env={"COLUMNS": 80}).stderr
    assert f"{LONG_FOLDER}/new.jar" in on_a_terminal(*arguments, cwd=tmp_path, COLUMNS=80)
