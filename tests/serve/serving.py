"""A client that shares no code with the package, and a capture of the sample scene."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import shaderprobe

BUILD = Path(shaderprobe.__file__).parents[4]
PROGRAM = str(BUILD / "bin/shaderprobe")
SCENE = Path(__file__).parents[2] / "captures/scene"
WIDTH, HEIGHT = 96, 54
HEIGHT_MAP, TERRAIN, SKY, WATER, TONE_MAP = 10, 21, 26, 31, 43


def command(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task")
    return [int(child) for task in tasks.iterdir()
            for child in (task / "children").read_text().split()]


def workers_of(pid):
    return [child for child in children_of(pid)
            if b"main.py" in Path(f"/proc/{child}/cmdline").read_bytes()]


class Client:
    def __init__(self, *arguments):
        self.process = subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.last_id = 0
        self.notifications = []

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def send(self, method, **params):
        self.last_id += 1
        self.write(json.dumps({"jsonrpc": "2.0", "id": self.last_id, "method": method,
                               "params": params}).encode())
        return self.last_id

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def answer(self):
        while "method" in (message := self.read()):
            self.notifications.append(message)
        return message

    def result(self, method, **params):
        sent = self.send(method, **params)
        answer = self.answer()
        assert answer["id"] == sent and "result" in answer, answer
        return answer["result"]

    def error(self, method, **params):
        self.send(method, **params)
        return self.answer()["error"]

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0


class SceneTest(unittest.TestCase):
    """Runs in a folder of its own, with frame.rdc and stripped.rdc."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        sample = [BUILD / "bin/shaderprobe-sample", "--size", f"{WIDTH}x{HEIGHT}", "-o"]
        subprocess.run([*sample, "frame.rdc"], check=True, capture_output=True)
        subprocess.run([*sample, "stripped.rdc", "--stripped"], check=True, capture_output=True)

    def start(self, *arguments):
        client = Client(*arguments)
        self.addCleanup(client.close)
        return client
