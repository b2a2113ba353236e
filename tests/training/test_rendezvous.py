"""Our store against Paddle's own client."""

import re
import socket
import struct
import subprocess
import sys
from pathlib import Path

import paddle
import pytest

from graphsum.training import rendezvous as store

# In a process of its own, because Paddle's client holds Python's lock while it waits.
CLIENT = """
import sys, paddle

host, port = sys.argv[1].split(":")
store = paddle.base.core.TCPStore(host, int(port), False, 2)
store.set("mine", "é" * 5000)
print(store.get("mine").decode() == "é" * 5000, store.add("n", 2**40), store.add("n", -1))
print(store.get("later").decode())
"""


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=60)


def test_paddles_client_sets_adds_and_waits():
    with store.rendezvous() as address, connect(address) as other:
        words = [sys.executable, "-u", "-c", CLIENT, address]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as client:
            first = client.stdout.readline()
            other.sendall(struct.pack("=iQ6sQ2s", 3, 6, b"/later", 2, b"ok"))
            try:
                second = client.communicate(timeout=60)[0]
            finally:
                client.kill()
    assert (first, second) == (f"True {2**40} {2**40 - 1}\n", "ok\n")


@pytest.mark.parametrize("ours", [store._Command, store._Reply])
def test_the_codes_are_those_of_paddles_header(ours):
    header = Path(paddle.sysconfig.get_include(), "paddle/phi/core/distributed/store/tcp_store.h")
    listed = re.search(rf"enum class {ours.__name__[1:]}\w* {{(.*?)}}", header.read_text())[1]
    names = listed.replace(",", " ").split()
    assert [names.index(code.name) for code in ours] == list(ours)


@pytest.mark.parametrize("stray", [b"GET ", struct.pack("=iQ", 3, 2**60)])
def test_a_stray_program_loses_only_its_own_connection(stray, capsys):
    with store.rendezvous() as address, connect(address) as other, connect(address) as worker:
        other.sendall(stray)
        assert other.recv(1) == b""
        worker.sendall(struct.pack("=iQ1s", 2, 1, b"k"))
        assert worker.recv(4) == struct.pack("i", 3)
    assert not capsys.readouterr().err
