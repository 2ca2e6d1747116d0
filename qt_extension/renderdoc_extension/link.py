"""The panel's process, and the lines of JSON that go to and from it."""

import json
import os
import socket
import subprocess
import threading
from typing import Any, Dict, List

Message = Dict[str, Any]


class Link:
    def __init__(self, on_x11: bool) -> None:
        """Raises OSError if the panel cannot be started."""
        with open(os.path.join(os.path.dirname(__file__), "program.json"), "rb") as file:
            program = json.loads(file.read().decode())["program"]
        environment = dict(os.environ)
        if on_x11:
            environment["QT_QPA_PLATFORM"] = "xcb"
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen([program, "--hosted"], stdin=theirs.fileno(),
                                             env=environment)
        self._received = b""

    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Message) -> None:
        try:
            self._channel.sendall((json.dumps(message) + "\n").encode(), socket.MSG_NOSIGNAL)
        except OSError:
            pass  # The panel has ended, which alive() tells.

    def receive(self) -> List[Message]:
        """What has arrived, without waiting."""
        try:
            self._received += self._channel.recv(1 << 20, socket.MSG_DONTWAIT)
        except OSError:
            pass
        *lines, self._received = self._received.split(b"\n")
        return [json.loads(line.decode()) for line in lines]

    def close(self) -> None:
        """The panel saves its layout and quits."""
        self._channel.close()
        threading.Thread(target=self._process.wait, daemon=True).start()
