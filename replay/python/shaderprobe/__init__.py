"""Traces, profiles and pictures of RenderDoc captures.

    with shaderprobe.open("frame.rdc") as frame:
        trace = frame.trace(event=21, pixel=(100, 240))
"""

from .capture import Capture, Grid, open
from .server import Error, Result, ResultWarning, Server

__all__ = ["Capture", "Error", "Grid", "Result", "ResultWarning", "Server", "open"]
