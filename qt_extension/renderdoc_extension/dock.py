"""A dock that holds the panel's window, and keeps the panel and RenderDoc on the same pixel."""

import os
import struct
import threading
from typing import Any, Dict, List, Optional, Tuple

import qrenderdoc as qrd
import renderdoc as rd

from .link import Link, Message

_POLL_SECONDS = 0.1
# The system, the connection and the window, for Xlib and for XCB.
_WINDOWING_DATA = struct.Struct("IPI")


def _window_of(data: Any) -> int:
    """RenderDoc's Python keeps it opaque, and may lack the libffi that ctypes would need."""
    memory = os.open("/proc/self/mem", os.O_RDONLY)
    try:
        raw = os.pread(memory, _WINDOWING_DATA.size, int(data.this))
    finally:
        os.close(memory)
    return int(_WINDOWING_DATA.unpack(raw)[2])


def _resource_of(target: Any) -> Any:
    return target.resourceId if hasattr(target, "resourceId") else target.resource


class Dock(qrd.CaptureViewer):  # type: ignore[misc]
    """All its methods run on the UI thread, but for _tick_until."""

    def __init__(self, context: Any) -> None:
        super().__init__()
        self._context = context
        self._qt = context.Extensions().GetMiniQtHelper()
        self._widget = None  # type: Any
        self._label = None  # type: Any
        self._link = None  # type: Optional[Link]
        self._stop = None  # type: Optional[threading.Event]
        self._tick_done = threading.Event()
        # RenderDoc drops a reference to the empty tuple for each callback, so each gets one here.
        # They stay, as RenderDoc never lets a viewer be freed.
        self._spare_references = []  # type: List[Tuple[()]]
        self._window = None  # type: Optional[int]
        self._picked = None  # type: Optional[Tuple[int, int]]
        self.last_report = None  # type: Optional[Message]

    def show(self) -> None:
        if self._widget is None:
            self._widget = self._qt.CreateToplevelWidget("shaderprobe", self._forget)
            self._label = self._qt.CreateLabel()
            self._qt.AddWidget(self._widget, self._label)
            if self._context.HasTextureViewer():
                self._context.AddDockWindow(self._widget, qrd.DockReference.RightOf,
                                            self._context.GetTextureViewer().Widget(), 0.58)
            else:
                self._context.AddDockWindow(self._widget, qrd.DockReference.MainToolArea, None)
            self._context.AddCaptureViewer(self)
        self._context.RaiseDockWindow(self._widget)
        if self._link is None or not self._link.alive():
            self._start()

    def close(self) -> None:
        if self._widget is not None:
            self._qt.CloseToplevelWidget(self._widget)

    def send(self, **message: Any) -> None:
        if self._link is not None:
            self._link.send(message)

    def trace_picked_pixel(self) -> None:
        self._picked = None
        self._follow_pixel()

    def trace_vertex(self, row: Dict[str, Any]) -> None:
        action = self._context.GetAction(self._context.CurEvent())
        if action is None or "vertex" not in row:
            return
        # The mesh viewer's index has the draw's base vertex in it, but its row lacks the first.
        indexed = action.flags & rd.ActionFlags.Indexed
        self.send(vertex=row["index"] if indexed else row["vertex"] + action.vertexOffset)

    def OnCaptureLoaded(self) -> None:
        if self._link is None or not self._context.IsCaptureLoaded():
            return
        self.send(open=self._context.GetCaptureFilename(), event=self._context.CurEvent())
        self._stop_ticks()
        self._stop = threading.Event()
        threading.Thread(target=self._tick_until, args=(self._stop,), daemon=True).start()

    def OnCaptureClosed(self) -> None:
        # A tick that came while RenderDoc exits would crash it.
        self._stop_ticks()
        self.send(close=True)

    def OnSelectedEventChanged(self, event: int) -> None:
        pass

    def OnEventChanged(self, event: int) -> None:
        self.send(event=event)

    def _on_x11(self) -> bool:
        return self._context.CurWindowingSystem() in (rd.WindowingSystem.XCB,
                                                      rd.WindowingSystem.Xlib)

    def _start(self) -> None:
        self._end_link("The panel is in a window of its own, unless it appears here.")
        try:
            self._link = Link(self._on_x11())
        except (OSError, ValueError):
            self._end_link("The panel cannot be started. Run `shaderprobe extension install` anew.")
            return
        self._window = None
        self._picked = self._picked_pixel()
        self._follow_window()
        self.OnCaptureLoaded()

    def _end_link(self, text: str) -> None:
        self._stop_ticks()
        if self._link is not None:
            self._link.close()
        self._link = None
        if self._widget is not None:
            self._qt.SetWidgetText(self._label, text)

    def _forget(self, *_: Any) -> None:
        """The dock has been closed."""
        self._widget = None
        self._end_link("")
        self._context.RemoveCaptureViewer(self)

    def _stop_ticks(self) -> None:
        if self._stop is not None:
            self._stop.set()

    def _tick_until(self, stop: threading.Event) -> None:
        """RenderDoc offers no timer, and does not say when a pixel is picked."""
        self._tick_done.set()
        while not stop.wait(_POLL_SECONDS):
            if self._tick_done.is_set():
                self._tick_done.clear()
                self._spare_references.append(())
                self._qt.InvokeOntoUIThread(self._tick)

    def _tick(self) -> None:
        try:
            if self._link is None or not self._context.IsCaptureLoaded():
                return
            if not self._link.alive():
                self._end_link("The panel has ended. Window > shaderprobe starts it again.")
                return
            for message in self._link.receive():
                self._obey(message)
            self._follow_window()
            self._follow_pixel()
        finally:
            self._tick_done.set()

    def _obey(self, message: Message) -> None:
        event = message.get("event")
        if event is not None and event != self._context.CurEvent():
            self._context.SetEventID([self], event, event)
        if "pixel" in message and self._shows_a_target():
            self._context.GetTextureViewer().GotoLocation(*message["pixel"])
            self._picked = self._picked_pixel()
        self.last_report = message.get("report", self.last_report)

    def _follow_window(self) -> None:
        """Moving the dock can give it another native window."""
        window = 0
        if self._on_x11():
            window = _window_of(self._context.CreateWindowingData(self._widget))
        if window != self._window:
            self._window = window
            self.send(window=window)

    def _picked_pixel(self) -> Optional[Tuple[int, int]]:
        if not self._context.IsCaptureLoaded() or not self._context.HasTextureViewer():
            return None
        x, y = self._context.GetTextureViewer().GetPickedLocation()
        return x, y

    def _shows_a_target(self) -> bool:
        """Whether the texture viewer shows what the current event, a draw, draws to."""
        if self._picked_pixel() is None:
            return False
        action = self._context.GetAction(self._context.CurEvent())
        draws = rd.ActionFlags.Drawcall | getattr(rd.ActionFlags, "MeshDispatch", 0)
        if action is None or not action.flags & draws:
            return False
        state = self._context.CurPipelineState()
        targets = list(state.GetOutputTargets()) + [state.GetDepthTarget()]
        return self._context.GetTextureViewer().GetCurrentResource() in map(_resource_of, targets)

    def _follow_pixel(self) -> None:
        """A pick in a draw's target traces it. In any other image it asks why."""
        picked = self._picked_pixel()
        if picked is None or picked == self._picked or min(picked) < 0:
            return
        self._picked = picked
        image = self._context.GetTextureViewer().GetCurrentResource()
        if self._shows_a_target():
            self.send(pixel=picked)
        elif image != rd.ResourceId.Null():
            self.send(why=picked, resource=str(int(image)), after=self._context.CurEvent())
