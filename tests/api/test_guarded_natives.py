"""Every native that can reach a call with a side effect is guarded. A call that is not listed here counts as one."""

import os
import pkgutil
from importlib import import_module

import pytest
from support.system_calls import system_calls_of

from pyjava import runtime_lib
from pyjava.api.restrictions import EFFECTS
from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.registry import NativeClass, factories_of

HARMLESS_CALLS = {
    "they compute": "BytesIO basename dirname fsdecode fsencode join makedev normpath relpath shlex strerror unquote",
    "they ask about the process or the machine": """
        freeifaddrs getcwd getcwdb getegid geteuid getgid getgrgid getgrnam getgroups gethostname getifaddrs getloadavg
        getpid getpwnam getpwuid getrlimit getsignal getuid if_nametoindex sched_getaffinity sysconf uname waitid
    """,
    "they tell which files exist, which is allowed": """
        access exists isfile islink pathconf readlink realpath stat statvfs statx
    """,
    "they use a descriptor or a mapping, whose opening was judged": """
        accept4 close closerange copy_file_range dup dup2 epoll_ctl epoll_wait fcntl fdatasync fgetxattr flistxattr
        fstat fstatvfs fsync ftruncate get_blocking getpeername getsockname getsockopt inotify_rm_watch ioctl isatty
        listen lockf lseek madvise mincore mmap msync munmap posix_fadvise preadv pwrite read readv recvfrom sendfile
        sendmsg set_blocking setsockopt shutdown tcgetattr tcsetattr write writev
    """,
    "what they make stays inside the process": "epoll_create1 eventfd inotify_init1 pipe2 socketpair",
}
HARMLESS_USES = {
    ("descriptors.Descriptors._close", "open"): "it opens /dev/null",
    ("directories.Listing.__init__", "scandir"): "it lists a descriptor",
    ("time_zone._configured_zone", "walk"): "it finds the machine's time zone",
    ("time_zone._configured_zone", "cmp"): "likewise",
    ("sockets.is_supported", "socket"): "the socket is never bound or connected",
    ("network_interface._ask", "socket"): "likewise",
    ("connections.send_urgent", "sendto"): "it names no address",
    ("signal.handle", "signal"): "only the launcher's VM takes signals",
}
HARMLESS_NATIVES = {
    "com/sun/management/internal/Flag.setLongValue": "the only such flag is the level of a dump's compression",
    "sun/nio/ch/DatagramDispatcher.write0": "it sends to the address that `connect0` was given",
    "sun/nio/ch/DatagramDispatcher.writev0": "likewise",
    "jdk/internal/loader/NativeLibraries.unload": "its library was judged when it was loaded",
    "jdk/internal/loader/NativeLibraries.findEntry0": "likewise",
    "jdk/internal/foreign/abi/NativeEntryPoint.makeDowncallStub": "an address to call comes from a look-up",
    "jdk/internal/foreign/abi/NativeEntryPoint.freeDowncallStub0": "it calls nothing",
    "jdk/internal/foreign/abi/UpcallLinker.makeUpcallStub": "likewise",
    "jdk/internal/foreign/abi/UpcallStubs.freeUpcallStub0": "likewise",
}


def effects_of(function):
    harmless = " ".join(HARMLESS_CALLS.values()).split()
    return sorted(use for use in system_calls_of(function) if use[1] not in harmless and use not in HARMLESS_USES)


def all_natives():
    modules = [import_module(each.name) for each in pkgutil.walk_packages(runtime_lib.__path__, "pyjava.runtime_lib.")]
    for table in {each for module in modules for each in vars(module).values() if isinstance(each, NativeClass)}:
        for signature, factory in table.factories.items():
            yield from ((owner, signature.partition("(")[0], factory) for owner in table.class_names)


def test_just_the_natives_with_side_effects_are_guarded():
    found = {f"{owner}.{name}": uses for owner, name, factory in all_natives() if (uses := effects_of(factory))}
    guarded = {f"{owner}.{name}" for owner, effects in EFFECTS.items() for name in effects}
    assert {name: uses for name, uses in found.items() if name not in guarded | HARMLESS_NATIVES.keys()} == {}
    assert (guarded | HARMLESS_NATIVES.keys()) - found.keys() == set()


def test_every_guarded_native_is_found_by_its_class():
    for class_name, effects in EFFECTS.items():
        assert effects.keys() <= {signature.partition("(")[0] for signature in factories_of(class_name)}


_truncate = system_call("truncate", "pl")


class Helper:
    def run(self, path):
        from shutil import rmtree

        rmtree(path)


@pytest.mark.parametrize(
    ("native", "calls"),
    [
        (lambda vm, path: os.mkfifo(path), ["mkfifo"]),
        (lambda vm, path: _truncate(path, 0), ["truncate"]),
        (lambda vm, path: Helper().run(path), ["rmtree"]),
        (lambda vm, path: open(path), ["open"]),  # noqa: SIM115
        (os.unlink, ["unlink"]),
        (lambda vm, path: os.stat(path) and open("/proc/stat"), []),  # noqa: SIM115
    ],
)
def test_a_new_native_is_noticed(native, calls):
    natives = NativeClass("Example")
    natives.method("act()V")(native)
    assert [call for _, call in effects_of(natives.factories["act()V"])] == calls
