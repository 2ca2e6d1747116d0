"""The pipeline's state at the current event, as JSON."""

import math
import re
from typing import Any, Dict, List, NamedTuple, Optional

import renderdoc as rd

import versions

Json = Dict[str, Any]

# What RenderDoc has only in each API's own state.
OwnState = NamedTuple("OwnState", [("rasterizer", Any), ("depth_test", bool), ("depth_write", bool),
                                   ("depth_compare", Any), ("stencil_test", bool), ("faces", Any)])

_FIELDS = {"Float": "f32v", "Double": "f64v", "Half": "f16v", "SInt": "s32v", "UInt": "u32v",
           "SShort": "s16v", "UShort": "u16v", "SLong": "s64v", "ULong": "u64v", "SByte": "s8v",
           "UByte": "u8v", "Bool": "u32v", "GPUPointer": "u64v"}


def name_of(value: Any) -> str:
    return str(getattr(value, "name", value))


def _number(value: Any) -> Any:
    return value if not isinstance(value, float) or math.isfinite(value) else str(value)


def _members(members: Any) -> Json:
    """One that has no name is called as in traces and decompiled source."""
    return {re.sub(r"^_child(?=\d+$)", "_m", member.name): _value(member) for member in members}


def _value(variable: Any) -> Any:
    members = list(variable.members)
    if members and members[0].name.endswith("]"):
        return [_value(member) for member in members]
    kind = name_of(variable.type)
    if members or kind not in _FIELDS:
        return _members(members)
    rows, columns = variable.rows, variable.columns
    numbers = getattr(variable.value, _FIELDS[kind])[:rows * columns]
    flat = [bool(n) if kind == "Bool" else _number(float(n) if kind == "Half" else n)
            for n in numbers]
    if rows > 1:
        return [flat[column::columns] for column in range(columns)]
    return flat[0] if columns == 1 else flat


def _stencil(face: Any) -> Json:
    return {"compare": name_of(face.function), "reference": face.reference,
            "compare_mask": face.compareMask, "write_mask": face.writeMask,
            "fail": name_of(face.failOperation), "depth_fail": name_of(face.depthFailOperation),
            "pass": name_of(face.passOperation)}


def _blend(blend: Any) -> Json:
    def equation(part: Any) -> Json:
        return {"source": name_of(part.source), "destination": name_of(part.destination),
                "operation": name_of(part.operation)}
    mask = "".join(letter for bit, letter in enumerate("RGBA") if blend.writeMask >> bit & 1)
    return {"enabled": blend.enabled, "write_mask": mask,
            "color": equation(blend.colorBlend), "alpha": equation(blend.alphaBlend)}


class StateReader:
    """For Vulkan."""

    UNBUFFERED = "push"

    def __init__(self, controller: Any, names: Dict[Any, str], textures: Dict[Any, Any],
                 buffers: Dict[Any, Any]) -> None:
        self._controller = controller
        self._state = controller.GetPipelineState()
        self._bindings = versions.bindings(controller)
        self._names = names
        self._textures = textures
        self._buffers = buffers

    def read(self, dispatch: bool) -> Json:
        state = self._state
        pipeline = (state.GetComputePipelineObject() if dispatch
                    else state.GetGraphicsPipelineObject())
        result = {"pipeline": self._names.get(pipeline, ""),
                  "shaders": [self._shader(pipeline, stage, name)
                              for stage, name in versions.stages(dispatch)
                              if state.GetShaderReflection(stage) is not None]}
        if not dispatch:
            result.update(self._fixed_function())
        return result

    def _view(self, view: versions.View) -> Optional[Json]:
        if view.resource == rd.ResourceId.Null():
            return None
        result = {"name": self._names.get(view.resource, ""),
                  "id": int(view.resource)}  # type: Json
        texture = self._textures.get(view.resource)
        view = versions.within(view, texture)
        if texture is not None:
            result.update(format=texture.format.Name(), width=max(texture.width >> view.mip, 1),
                          height=max(texture.height >> view.mip, 1), mip=view.mip,
                          layer=view.layer, samples=texture.msSamp)
        elif view.resource in self._buffers:
            result.update(bytes=self._buffers[view.resource].length, offset=view.offset)
        return result

    def _shader(self, pipeline: Any, stage: Any, name: str) -> Json:
        state = self._state
        resources = [{"name": each.name, "set": each.in_set, "binding": each.binding,
                      "writable": writable, "bound": [self._view(view) for view in each.views]}
                     for writable in (False, True)
                     for each in self._bindings.resources(stage, writable)]
        blocks = state.GetShaderReflection(stage).constantBlocks
        return {"stage": name, "name": self._names.get(state.GetShader(stage), ""),
                "entry": state.GetShaderEntryPoint(stage), "resources": resources,
                "constants": [self._constants(pipeline, stage, index, block)
                              for index, block in enumerate(blocks)]}

    def _constants(self, pipeline: Any, stage: Any, index: int, block: Any) -> Json:
        state = self._state
        buffer, offset, size, in_set, binding = self._bindings.constant_block(stage, index, block)
        variables = self._controller.GetCBufferVariableContents(
            pipeline, state.GetShader(stage), stage, state.GetShaderEntryPoint(stage), index,
            buffer, offset, size)
        result = {"name": block.name}  # type: Json
        if block.bufferBacked:
            result.update(kind="uniform", set=in_set, binding=binding,
                          buffer=self._names.get(buffer, ""))
            if buffer in self._buffers:
                rest = max(self._buffers[buffer].length - offset, 0)
                # OpenGL has no size for a whole buffer.
                bound = min(size or rest, rest)
                if bound < block.byteSize:
                    result["bound_bytes"] = bound
        else:
            result["kind"] = "specialisation" if block.compileConstants else self.UNBUFFERED
        result["values"] = _members(variables)
        return result

    def _targets(self) -> List[Json]:
        views = [self._view(versions.view_of(bound)) for bound in self._state.GetOutputTargets()]
        return [dict(view, location=index) for index, view in enumerate(views) if view]

    def own_state(self) -> OwnState:
        vulkan = self._controller.GetVulkanPipelineState()
        tests = vulkan.depthStencil
        return OwnState(vulkan.rasterizer, tests.depthTestEnable, tests.depthWriteEnable,
                        tests.depthFunction, tests.stencilTestEnable, tests)

    def _fixed_function(self) -> Json:
        state = self._state
        own = self.own_state()
        port, scissor = state.GetViewport(0), state.GetScissor(0)
        return {
            "targets": self._targets(),
            "depth_target": self._view(versions.view_of(state.GetDepthTarget())),
            "topology": name_of(state.GetPrimitiveTopology()),
            "cull": name_of(own.rasterizer.cullMode),
            "front_face": "counter-clockwise" if own.rasterizer.frontCCW else "clockwise",
            "viewport": {"x": _number(port.x), "y": _number(port.y), "width": _number(port.width),
                         "height": _number(port.height), "min_depth": _number(port.minDepth),
                         "max_depth": _number(port.maxDepth)},
            "scissor": {"x": scissor.x, "y": scissor.y, "width": scissor.width,
                        "height": scissor.height, "enabled": bool(scissor.enabled)},
            "depth": {"test": own.depth_test, "write": own.depth_write,
                      "compare": name_of(own.depth_compare)},
            "stencil": {"test": own.stencil_test, "front": _stencil(own.faces.frontFace),
                        "back": _stencil(own.faces.backFace)},
            "blend": [_blend(blend) for blend in state.GetColorBlends()],
        }
