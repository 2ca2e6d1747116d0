"""What the worker does otherwise for OpenGL."""

import os
from typing import Any, Dict, List, Tuple

import bridge
import events as actions
import state
import versions


def load_hook(layer_path: str) -> str:
    """Puts the hook beneath RenderDoc, which must not have opened a capture yet. Returns its
    path."""
    if not os.environ.get("DISPLAY"):
        os.environ.pop("DISPLAY", None)
        os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    hook = os.path.join(os.path.dirname(layer_path), "libshaderprobe_opengl.so")
    if not bridge.call(os.fsencode(hook), "shaderprobe_attach"):
        raise OSError("it finds no librenderdoc.so to get beneath")
    return hook


class EarlyTargets:
    """RenderDoc lists its actions without the state at the frame's start, so until the frame binds
    a framebuffer they name the window as their target."""

    def __init__(self, events: List[Dict[str, Any]], controller: Any) -> None:
        chunks = controller.GetStructuredFile().chunks
        binds = [each.eventId for action in actions.flat(controller.GetRootActions())
                 for each in action.events if each.chunkIndex < len(chunks)
                 and "BindFramebuffer" in chunks[each.chunkIndex].name]
        self.draws = {event["id"] for event in events if event["kind"] == "draw"
                      and event["id"] < min(binds, default=event["id"] + 1)}
        self.usages = {}  # type: Dict[Any, str]
        if self.draws:
            controller.SetFrameEvent(min(self.draws), False)
            bound = controller.GetPipelineState()
            for target in bound.GetOutputTargets():
                self.usages[versions.view_of(target).resource] = "ColorTarget"
            self.usages[versions.view_of(bound.GetDepthTarget()).resource] = "DepthStencilTarget"

    def corrected(self, resource: Any, uses: List[Tuple[int, str]]) -> List[Tuple[int, str]]:
        kept = [use for use in uses if use[0] not in self.draws or not use[1].endswith("Target")]
        own = self.usages.get(resource)
        return kept + [(draw, own) for draw in self.draws if own]


def corrected(events: List[Dict[str, Any]], early: EarlyTargets,
              names: Dict[Any, str]) -> List[Dict[str, Any]]:
    """gl_InstanceID counts from 0 in any case."""
    target = next((names[resource] for resource in early.usages if resource in names), "")
    for event in events:
        if event["id"] in early.draws:
            event["target"] = target
        # RenderDoc gives these no count of instances.
        if event["name"].startswith("glMultiDraw") and "Indirect" not in event["name"]:
            event["instances"] = 1
    return [dict(event, first_instance=0) for event in events]


def is_bottom_up(controller: Any) -> bool:
    return bool(controller.GetGLPipelineState().vertexProcessing.clipOriginLowerLeft)


def top_row_first(data: bytes, height: int) -> bytes:
    """As RenderDoc's texture viewer shows an image that is bottom-up."""
    size = len(data) // height
    return b"".join(data[row * size:(row + 1) * size] for row in reversed(range(height)))


class StateReader(state.StateReader):
    UNBUFFERED = "loose"

    def own_state(self) -> state.OwnState:
        own = self._controller.GetGLPipelineState()
        depth, stencil = own.depthState, own.stencilState
        return state.OwnState(own.rasterizer.state, depth.depthEnable, depth.depthWrites,
                              depth.depthFunction, stencil.stencilEnable, stencil)
