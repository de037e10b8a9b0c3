"""`--explain=memory` shows each run-time area against its limit."""

import re

import pytest
from support.fixtures import classes_of
from support.signals import answers_in, quit_until

HOARDS = ("-cp", classes_of("explain/Hoards"), "Hoards")
MEGABYTE = 1 << 20


def areas_of(answer):
    return {each["area"]: each for each in answer["areas"]}


def test_each_area_against_its_limit(ask_once):
    limits = "-Xmx64m", "-XX:MaxMetaspaceSize=40m", "-XX:MaxDirectMemorySize=2m"
    [idle] = ask_once("memory", *HOARDS, "nothing")
    [answer] = ask_once("memory:*$Link", *limits, *HOARDS, "return", status=0)
    before, areas = areas_of(idle), areas_of(answer)
    assert (idle["fault"], answer["fault"], answer["occasion"]) == (False, False, "end")
    assert {name: each["limit_bytes"] for name, each in areas.items()} == {
        "heap": 64 * MEGABYTE,
        "method area": 40 * MEGABYTE,
        "interned strings": None,
        "direct memory": 2 * MEGABYTE,
        "native memory": None,
    }
    assert before["method area"]["limit_bytes"] is None
    grown = {name: each["used_bytes"] - before[name]["used_bytes"] for name, each in areas.items()}
    assert 3.9e6 < grown["heap"] < 13e6  # what is reachable, and that with all of the garbage
    assert grown["method area"] > 0 < grown["interned strings"]
    assert areas["method area"]["loaders"] - before["method area"]["loaders"] == 2
    assert (grown["direct memory"], areas["direct memory"]["buffers"]) == (123_456, 1)
    assert grown["native memory"] >= 123_456

    [layout] = answer["layouts"]
    assert [(each["offset"], each["name"]) for each in layout["hotspot"]["parts"]][-1] == (12, "next")
    assert layout["here"]["bytes"] > layout["hotspot"]["bytes"] == 16
    assert "An instance of Hoards$Link" in ask_once.text


@pytest.mark.parametrize(
    ("option", "case", "area", "message"),
    [
        pytest.param("-Xmx8m", "swallow", "heap", "Java heap space", marks=pytest.mark.slow),
        pytest.param("-XX:MaxMetaspaceSize=3m", "classes", "method area", "Metaspace", marks=pytest.mark.slow),
        ("-XX:MaxDirectMemorySize=4m", "direct", "direct memory", "direct buffer memory"),
    ],
)
def test_the_area_that_ran_out_is_the_full_one(ask_once, option, case, area, message):
    answer = ask_once("memory", option, *HOARDS, case)[0]
    full = [each for each in answer["areas"] if each["limit_bytes"] and each["used_bytes"] > 0.9 * each["limit_bytes"]]
    assert (answer["fault"], [each["area"] for each in full]) == (True, [area])
    assert message in answer["error"]["message"]


def test_the_pc_of_a_running_method(ask_once):
    answer = ask_once("memory", "-Xmx8m", *HOARDS, "rethrow")[0]
    main = answer["threads"][0]
    assert (main["name"], main["frames"], main["native_frames"]) == ("main", 1, 0)
    assert main["last_instruction"] == {"frame": main["current_method"], "offset": main["pc"], "opcode": "newarray"}
    assert f"pc: {main['pc']} (newarray) in Hoards.main(Hoards.java:" in ask_once.text


def test_stacks_and_native_frames_at_sigquit(tmp_path):
    def threads_in(text):
        return {each["name"]: each for answer in answers_in(text)[-1:] for each in answer["threads"]}

    def is_waiting(text):
        main = threads_in(text).get("main")
        return main and re.fullmatch(r"java\.lang\.Object\.wait0?\(Native Method\)", main["current_method"])

    threads = threads_in(
        quit_until(is_waiting, tmp_path, "--explain=memory", "--explain-format=json", "-Xss2m", *HOARDS, "wait")
    )
    main, busy = threads["main"], threads["busy"]
    assert main["frames"] - 42 in (2, 3)  # `Object.wait` has one more since Java 21
    assert (main["native_frames"], main["pc"], main["last_instruction"]["opcode"]) == (1, None, "invokevirtual")
    assert (main["stack_bytes"], busy["stack_bytes"]) == (2 * MEGABYTE, MEGABYTE // 4)
    assert main["limit_frames"] == 8 * busy["limit_frames"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "area"),
    [
        ([], "direct memory"),
        (["--add-opens=java.base/java.nio=ALL-UNNAMED", "-Dio.netty.tryReflectionSetAccessible=true"], "native memory"),
    ],
)
def test_nettys_buffers_that_are_never_released(ask_once, planted, options, area):
    path = ":".join(planted("PooledFrames", "io.netty:netty-buffer:4.1.118.Final"))
    line = "memory", "-XX:MaxDirectMemorySize=32m", *options, "-cp", path, "PooledFrames"
    [answer] = ask_once(*line, "kept", status=1)
    assert answer["fault"]
    assert answer["error"]["frames"][-1].startswith("io.netty.")
    assert areas_of(answer)[area]["used_bytes"] >= 28 * MEGABYTE > 4 * areas_of(answer)["heap"]["used_bytes"]

    [answer] = ask_once(*line, "released", status=0)
    assert not answer["fault"]
    assert areas_of(answer)[area]["used_bytes"] < 5 * MEGABYTE
