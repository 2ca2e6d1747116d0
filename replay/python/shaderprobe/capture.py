"""One capture's commands as methods. Further options go by keyword, with `_` for `-`."""

from __future__ import annotations

import os
import tempfile
from typing import Any, Sequence

import numpy

from .server import PathLike, Result, Server

Pixel = tuple[int, int]


class Grid(numpy.ndarray[Any, numpy.dtype[numpy.float64]]):
    """Values by row, column and any component. `result` has the fidelity and the statistics."""

    result: Result

    def __array_wrap__(self, array: Any, *rest: Any) -> Any:
        # What is computed from a grid has no result, and its sum is a number.
        return numpy.asarray(array)[()]


class Capture:
    def __init__(self, path: PathLike, server: Server | None = None, **options: Any) -> None:
        """`options`, such as `device` or `timeout`, go with every call."""
        self.path = os.path.abspath(path)
        self._shares_server = server is not None
        self._server = server or Server()
        self._options = options

    def __enter__(self) -> Capture:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._shares_server:
            self._server.call("close", capture=self.path)
        else:
            self._server.close()

    def events(self) -> list[dict[str, Any]]:
        return list(self._call("events")["events"])

    def state(self, event: int, **options: Any) -> Result:
        return self._call("state", event=event, **options)

    def source(self, event: int | None = None, stage: str | None = None, **options: Any) -> str:
        result = self._call("source", event=event, stage=stage, **options)
        file = next(each for each in result["files"] if each["name"] == result["file"])
        return str(file.get("text", ""))

    def trace(self, event: int, pixel: Pixel | None = None, thread: Sequence[int] | None = None,
              vertex: int | None = None, **options: Any) -> Result:
        return self._call("trace", event=event, pixel=pixel, thread=thread, vertex=vertex,
                          **options)

    def profile(self, event: int | None = None, **options: Any) -> Result:
        return self._call("profile", event=event, **options)

    def check(self, event: int | None = None, **options: Any) -> Result:
        """Its `status` is 0 only if every event was checked and nothing was found."""
        return self._call("check", event=event, **options)

    def printf(self, event: int | None = None, **options: Any) -> Result:
        return self._call("printf", event=event, **options)

    def why(self, pixel: Pixel | None = None, event: int | None = None, **options: Any) -> Result:
        return self._call("why", pixel=pixel, event=event, **options)

    def history(self, pixel: Pixel, **options: Any) -> Result:
        return self._call("history", pixel=pixel, **options)

    def diff(self, other: PathLike | Capture, **options: Any) -> Result:
        """`other` is the later capture, or a run that another machine has saved."""
        path = other.path if isinstance(other, Capture) else os.path.abspath(other)
        return self._call("diff", other=path, **options)

    def picture(self, event: int | None = None, **options: Any) -> Grid:
        return self._grid("picture", event=event, **options)

    def heatmap(self, event: int | tuple[int, int] | None = None, metric: str = "time",
                **options: Any) -> Grid:
        return self._grid("heatmap", event=event, metric=metric, **options)

    def watch(self, event: int, var: str, **options: Any) -> Grid:
        """Cells where nothing ran are NaN."""
        return self._grid("watch", event=event, var=var, **options)

    def _call(self, method: str, **params: Any) -> Result:
        return self._server.call(method, capture=self.path, **{**self._options, **params})

    def _grid(self, method: str, **params: Any) -> Grid:
        with tempfile.TemporaryDirectory(prefix="shaderprobe-") as folder:
            result = self._call(method, output=os.path.join(folder, "grid.npy"), **params)
            grid: Grid = numpy.load(os.path.join(folder, "grid.npy")).view(Grid)
        del result["output"]
        grid.result = result
        return grid


def open(path: PathLike, server: Server | None = None, **options: Any) -> Capture:
    """Opens a capture now, so that a bad one raises here. It stays open until it is closed."""
    capture = Capture(path, server, **options)
    capture.events()
    return capture
