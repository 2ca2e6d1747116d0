"""RenderDoc's tree of actions, as a list."""

from typing import Any, Dict, Iterator, List

import renderdoc as rd

import versions

_KINDS = [
    ("MultiAction", "marker"),
    ("Drawcall", "draw"),
    ("MeshDispatch", "draw"),
    ("Dispatch", "dispatch"),
    ("DispatchRay", "trace-rays"),
    ("Clear", "clear"),
    ("Copy", "copy"),
    ("Resolve", "resolve"),
    ("GenMips", "copy"),
    ("Present", "present"),
    ("CommandBufferBoundary", "command-buffer"),
    ("BeginPass", "begin-pass"),
    ("EndPass", "end-pass"),
    ("PopMarker", "end-marker"),
    ("PushMarker", "marker"),
    ("SetMarker", "marker"),
]


def _kind(action: Any) -> str:
    return next((kind for flag, kind in _KINDS if versions.has_flag(action, flag)), "other")


def _describe(action: Any, chunks: Any, names: Dict[Any, str]) -> Dict[str, Any]:
    event = {"id": action.eventId, "kind": _kind(action), "name": action.GetName(chunks)}
    if event["kind"] == "draw":
        # These are null in secondary command buffers, so they serve only as labels.
        targets = [item for item in list(action.outputs) + [action.depthOut]
                   if item != rd.ResourceId.Null()]
        event.update(vertices=action.numIndices, instances=action.numInstances,
                     first_vertex=action.vertexOffset, first_instance=action.instanceOffset,
                     indexed=versions.has_flag(action, "Indexed"),
                     target=names.get(targets[0], "") if targets else "")
    if versions.has_flag(action, "MeshDispatch"):
        event.update(mesh=True, groups=list(action.dispatchDimension))
    elif event["kind"] in ("dispatch", "trace-rays"):
        event.update(groups=list(action.dispatchDimension), first_group=list(action.dispatchBase))
    return event


def walk(actions: List[Any], chunks: Any, names: Dict[Any, str],
         parent: int = 0) -> Iterator[Dict[str, Any]]:
    for action in actions:
        yield dict(_describe(action, chunks, names), parent=parent)
        yield from walk(action.children, chunks, names, action.eventId)


def flat(actions: List[Any]) -> Iterator[Any]:
    for action in actions:
        yield action
        yield from flat(action.children)
