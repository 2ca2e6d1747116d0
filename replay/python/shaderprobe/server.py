"""The client of `shaderprobe serve`."""

from __future__ import annotations

import json
import os
import subprocess
import threading
import warnings
import weakref
from pathlib import Path
from typing import Any, Callable

PathLike = str | os.PathLike[str]


class Error(Exception):
    """A request failed. `name` is one of the error names in the manual, such as "bad-input"."""

    def __init__(self, message: str, code: int, data: dict[str, Any]) -> None:
        super().__init__(message)
        self.code = code
        self.data = data
        self.name: str = data.get("name", "bad-input")


class ResultWarning(UserWarning):
    """What the command line would print as a warning, such as a loss of fidelity."""


class Result(dict[str, Any]):
    """What `--json` prints, with the command's exit `status` and its `notes` for the user."""

    status: int = 0
    notes: list[str]


def _own_program() -> str:
    # This file is in PREFIX/lib/python3/dist-packages/shaderprobe.
    for prefix in Path(__file__).resolve().parents[4:5]:
        if (prefix / "bin/shaderprobe").is_file():
            return str(prefix / "bin/shaderprobe")
    return "shaderprobe"


def _to_json(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a parameter cannot be a {type(value).__name__}")


def _end(process: subprocess.Popen[bytes]) -> None:
    try:
        # This closes its input, at whose end it exits.
        process.communicate(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()


class Server:
    """One `shaderprobe serve`, which starts at the first call, and again if it has died.

    Relative paths start from the folder that was current when this was made.
    """

    def __init__(self, program: PathLike | None = None, max_open: int = 4) -> None:
        self._arguments = [os.fspath(program or _own_program()), "serve", f"--max-open={max_open}"]
        self._folder = os.getcwd()
        self._process: subprocess.Popen[bytes] | None = None
        self._end: Callable[[], object] = lambda: None
        self._last_id = 0
        self._lock = threading.Lock()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._end()
        self._process = None

    def call(self, method: str, progress: Callable[[str], None] | None = None,
             **params: Any) -> Result:
        """Runs a command. Ctrl-C cancels it, and leaves the server usable."""
        if isinstance(params.get("replace"), dict):
            params["replace"] = [f"{shader}={os.fspath(file)}"
                                 for shader, file in params["replace"].items()]
        if isinstance(params.get("set"), dict):
            params["set"] = [f"{name}={json.dumps(value)}" for name, value in params["set"].items()]
        with self._lock:
            self._last_id += 1
            self._send(id=self._last_id, method=method, params={**params, "progress": True})
            try:
                result = self._receive(progress)
            except Error:
                raise
            except BaseException:
                self._send(method="cancel", params={"id": self._last_id})
                raise
        for note in result.notes:
            if note.startswith("warning: "):
                warnings.warn(note.removeprefix("warning: "), ResultWarning, stacklevel=2)
        return result

    def _send(self, **message: Any) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, default=_to_json, allow_nan=False)
        if self._process is None or self._process.poll() is not None:
            self.close()
            # In a session of its own, it does not get the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                self._arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self._folder,
                start_new_session=True)
            self._end = weakref.finalize(self, _end, self._process)
        assert self._process.stdin is not None
        self._process.stdin.write(line.encode() + b"\n")
        self._process.stdin.flush()

    def _receive(self, progress: Callable[[str], None] | None) -> Result:
        assert self._process is not None and self._process.stdout is not None
        result = Result()
        result.notes = []
        for line in self._process.stdout:
            try:
                message = json.loads(line)
            except ValueError:
                # The rest of an answer whose reading was interrupted.
                continue
            params = message.get("params", message) if isinstance(message, dict) else {}
            if params.get("id") != self._last_id:
                continue
            if message.get("method") == "progress" and progress:
                progress(params["message"])
            elif message.get("method") == "finished":
                result.status, result.notes = params["status"], params["notes"]
            elif "error" in message:
                error = message["error"]
                raise Error(error["message"], error["code"], error.get("data", {}))
            elif "result" in message:
                result.update(message["result"])
                return result
        self.close()
        raise Error("`shaderprobe serve` has ended", -32603, {"name": "server-died"})
