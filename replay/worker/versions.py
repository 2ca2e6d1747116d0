"""All that differs between versions of RenderDoc's Python API."""

from typing import Any, Iterator, List, NamedTuple, Tuple

import renderdoc as rd

# Where a shader's resource or a target is, in the same form for every version.
View = NamedTuple("View", [("resource", Any), ("mip", int), ("layer", int), ("cast", Any)])

_STAGES = [
    ("Vertex", "vertex"),
    ("Tess_Control", "tess-control"),
    ("Tess_Eval", "tess-eval"),
    ("Geometry", "geometry"),
    ("Task", "task"),
    ("Mesh", "mesh"),
    ("Fragment", "fragment"),
]


def stages(dispatch: bool) -> List[Tuple[Any, str]]:
    """RenderDoc's value and our name for each stage. Task and Mesh came in 1.30."""
    known = [("Compute", "compute")] if dispatch else _STAGES
    return [(getattr(rd.ShaderStage, theirs), ours)
            for theirs, ours in known if hasattr(rd.ShaderStage, theirs)]


def has_flag(action: Any, name: str) -> bool:
    return bool(action.flags & getattr(rd.ActionFlags, name, 0))


def view_of(bound: Any) -> View:
    """From a BoundResource, or from the Descriptor that took its place in 1.33."""
    if hasattr(bound, "resourceId"):
        return View(bound.resourceId, max(bound.firstMip, 0), max(bound.firstSlice, 0),
                    bound.typeCast)
    return View(bound.resource, bound.firstMip, bound.firstSlice, bound.format.compType)


def resources(state: Any, stage: Any, writable: bool) -> Iterator[Tuple[Any, int, int, List[View]]]:
    """The shader's declaration, its set and binding, and what is bound to it."""
    reflection = state.GetShaderReflection(stage)
    declared = reflection.readWriteResources if writable else reflection.readOnlyResources
    bound = state.GetReadWriteResources(stage) if writable else state.GetReadOnlyResources(stage)
    if not hasattr(state, "GetBindpointMapping"):
        for index, resource in enumerate(declared):
            views = [view_of(used.descriptor) for used in bound if used.access.index == index]
            yield resource, resource.fixedBindSetOrSpace, resource.fixedBindNumber, views
        return
    mapping = state.GetBindpointMapping(stage)
    points = mapping.readWriteResources if writable else mapping.readOnlyResources
    arrays = {(array.bindPoint.bindset, array.bindPoint.bind): array for array in bound}
    for resource in declared:
        point = points[resource.bindPoint]
        array = arrays.get((point.bindset, point.bind))
        views = [view_of(item) for item in array.resources] if array else []
        yield resource, point.bindset, point.bind, views


def constant_block(state: Any, stage: Any, index: int) -> Tuple[Any, int, int, int, int]:
    """Its buffer, offset, size, set and binding."""
    block = state.GetShaderReflection(stage).constantBlocks[index]
    if hasattr(state, "GetConstantBlock"):
        used = state.GetConstantBlock(stage, index, 0).descriptor
        return (used.resource, used.byteOffset, used.byteSize, block.fixedBindSetOrSpace,
                block.fixedBindNumber)
    bound = state.GetConstantBuffer(stage, index, 0)
    point = state.GetBindpointMapping(stage).constantBlocks[block.bindPoint]
    return bound.resourceId, bound.byteOffset, bound.byteSize, point.bindset, point.bind


def keep_the_lone_replay() -> None:
    """For a shader with printf or a descriptor array, RenderDoc would replay the event with its
    own patched shader in place of the replay that the layer waits for. This is never saved."""
    setting = rd.SetConfigSetting("Vulkan_BindlessFeedback")
    if setting is not None:
        setting.data.basic.b = False
