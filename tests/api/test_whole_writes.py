"""A blocking write reaches the system whole. Everything here is on the test's own loopback sockets and pipes."""

import os
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

import pyjava

MESSAGE = Random(1).randbytes(12_000)
DATA_SEGMENTS_IN = struct.Struct("152xI")  # of struct tcp_info


def buffers_of(vm, *parts):
    return [vm.load_class("java.nio.ByteBuffer").wrap(part) for part in parts]


def transfer(vm, channel, path, content):
    path.write_bytes(b"not this" + content + b"nor this")
    with vm.load_class("java.io.FileInputStream")(str(path)) as file:
        assert file.getChannel().transferTo(8, len(content), channel) == len(content)


WAYS = {
    "stream": lambda vm, channel, _, content: channel.socket().getOutputStream().write(content),
    "channel": lambda vm, channel, _, content: channel.write(*buffers_of(vm, content)),
    "gathering": lambda vm, channel, _, content: channel.write(buffers_of(vm, content[:10], b"", content[10:])),
    "transfer": transfer,
}


@pytest.fixture
def connection(vm):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = vm.load_class("java.net.InetSocketAddress")(*server.getsockname())
        with vm.load_class("java.nio.channels.SocketChannel").open(address) as channel, server.accept()[0] as peer:
            channel.socket().setTcpNoDelay(True)  # so that each system call makes a segment
            yield channel, peer


@pytest.mark.parametrize("way", WAYS)
def test_a_message_is_one_segment(vm, connection, tmp_path, way):
    channel, peer = connection
    WAYS[way](vm, channel, tmp_path / "file", MESSAGE)
    assert peer.recv(len(MESSAGE), socket.MSG_WAITALL) == MESSAGE
    assert DATA_SEGMENTS_IN.unpack(peer.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, DATA_SEGMENTS_IN.size)) == (1,)


@pytest.mark.parametrize("way", WAYS)
def test_more_than_the_socket_holds_arrives_in_order(vm, connection, tmp_path, way):
    (channel, peer), content = connection, Random(2).randbytes(2_500_000)
    channel.socket().setSendBufferSize(50_000)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(peer.recv, len(content) + 1, socket.MSG_WAITALL)
        with channel:
            WAYS[way](vm, channel, tmp_path / "file", content)
    assert received.result() == content


def test_a_pipe_gets_a_gathering_write_at_once_and_a_long_one_whole(vm, monkeypatch):
    pipe, writev, sizes = vm.load_class("java.nio.channels.Pipe").open(), os.writev, []
    monkeypatch.setattr(os, "writev", lambda *arguments: sizes.append(writev(*arguments)) or sizes[-1])
    with pipe.sink() as sink, pipe.source():
        sink.write(*buffers_of(vm, MESSAGE))
        sink.write(buffers_of(vm, b"one ", b"record"))
    assert sizes == [len(MESSAGE), len(b"one record")]


def test_a_standard_stream_that_is_a_datagram_socket_keeps_a_message_whole():
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    with ours, theirs, pyjava.VM(stdout=theirs.fileno()) as vm:
        vm.load_class("java.io.FileOutputStream")(vm.load_class("java.io.FileDescriptor").out).write(MESSAGE)
        assert ours.recv(2 * len(MESSAGE)) == MESSAGE
