"""Runs RenderDoc's debugger on one invocation, and prints the values that it computes as JSON.

compare_with_renderdoc.py starts this as a child, because the debugger may crash or hang.
"""

import argparse
import array
import json
import os
import struct
import sys
from typing import Any, Iterator, Optional

import renderdoc as rd

# A number and its `struct` format, or None if the shader has not set it.
Number = Optional[tuple[Any, str]]

ANY = 0xFFFFFFFF
UNSET = b"\xcc"  # The debugger fills new variables with this.
FORMS = {"Float": ("f32v", "f"), "Double": ("f64v", "d"), "Half": ("f16v", "e"),
         "SInt": ("s32v", "i"), "UInt": ("u32v", "I"), "Bool": ("u32v", "I"),
         "SShort": ("s16v", "h"), "UShort": ("u16v", "H"), "SLong": ("s64v", "q"),
         "ULong": ("u64v", "Q"), "SByte": ("s8v", "b"), "UByte": ("u8v", "B")}

OP_NAME, OP_EXT_INST, OP_VARIABLE, OP_STORE, OP_DECORATE = 5, 12, 59, 62, 71
OP_ACCESS_CHAINS = (65, 66)
OP_IMAGE_READS = range(87, 99)
LOCATION, BUILT_IN, OUTPUT_STORAGE = 30, 11, 3
BUILT_INS = {0: "gl_Position", 1: "gl_PointSize", 22: "gl_FragDepth"}
CORE_FUNCTIONS = {148: "dot", 207: "dFdx", 208: "dFdy", 209: "fwidth"}
GLSL_FUNCTIONS = {4: "abs", 5: "abs", 6: "sign", 8: "floor", 9: "ceil", 10: "fract", 13: "sin",
                  14: "cos", 26: "pow", 27: "exp", 28: "log", 29: "exp2", 30: "log2", 31: "sqrt",
                  32: "inversesqrt", 37: "min", 38: "min", 39: "min", 40: "max", 41: "max",
                  42: "max", 43: "clamp", 44: "clamp", 45: "clamp", 46: "mix", 48: "step",
                  49: "smoothstep", 50: "fma", 66: "length", 67: "distance", 68: "cross",
                  69: "normalize", 71: "reflect"}


def numbers_of(variable: Any) -> list[Number]:
    """Members in order; matrices by column."""
    if len(variable.members) > 0:
        return [number for member in variable.members for number in numbers_of(member)]
    if variable.type.name not in FORMS:
        return []
    field, form = FORMS[variable.type.name]
    values = getattr(variable.value, field)
    rows, columns = variable.rows, variable.columns
    ordered = [values[row * columns + column] for column in range(columns) for row in range(rows)]
    if form == "e":
        ordered = [float(value) for value in ordered]
    unset = UNSET * struct.calcsize(form)
    return [None if struct.pack(form, value) == unset else (value, form) for value in ordered]


class Module:
    """As much of a SPIR-V module as it takes to name what each step of the debugger writes."""

    def __init__(self, data: bytes) -> None:
        self.instructions: list[tuple[int, list[int]]] = []
        self.names: dict[int, str] = {}
        self.roots: dict[int, int] = {}
        self.outputs: dict[int, object] = {}
        slots: dict[int, object] = {}
        words = array.array("I", data)
        at = 5
        while at < len(words):
            count, opcode = divmod(words[at], 1 << 16)
            operands = words[at + 1:at + count]
            at += count
            self.instructions.append((opcode, list(operands)))
            if opcode == OP_NAME:
                self.names[operands[0]] = operands[1:].tobytes().partition(b"\0")[0].decode()
            elif opcode == OP_DECORATE and operands[1] == LOCATION:
                slots[operands[0]] = operands[2]
            elif opcode == OP_DECORATE and operands[1] == BUILT_IN:
                slots[operands[0]] = BUILT_INS.get(operands[2])
            elif opcode == OP_VARIABLE and operands[2] == OUTPUT_STORAGE:
                self.outputs[operands[1]] = slots.get(operands[1])
            elif opcode in OP_ACCESS_CHAINS:
                self.roots[operands[1]] = self.roots.get(operands[2], operands[2])

    def written_by(self, index: int) -> Iterator[tuple[str, int]]:
        """The id that an instruction writes, under each key that our trace may have for it."""
        opcode, operands = self.instructions[index]
        if len(operands) < 2 or opcode in OP_ACCESS_CHAINS:
            return
        written = self.roots.get(operands[0], operands[0]) if opcode == OP_STORE else operands[1]
        yield self.names.get(written) or f"_{written}", written
        if opcode in OP_IMAGE_READS:
            yield "image read", written
        elif opcode in CORE_FUNCTIONS:
            yield CORE_FUNCTIONS[opcode] + "()", written
        elif opcode == OP_EXT_INST and operands[3] in GLSL_FUNCTIONS:
            yield GLSL_FUNCTIONS[operands[3]] + "()", written


def values_of(controller: Any, trace: Any, module: Module) -> Iterator[tuple[str, list[Number]]]:
    output_names = {f"_{output}": slot for output, slot in module.outputs.items()}
    outputs = {}
    running: Optional[int] = None
    while states := controller.ContinueDebug(trace.debugger):
        for state in states:
            changed = {change.after.name: change.after for change in state.changes}
            for key, written in module.written_by(running) if running is not None else []:
                if f"_{written}" in changed:
                    yield key, numbers_of(changed[f"_{written}"])
            for name in changed.keys() & output_names.keys():
                if output_names[name] is not None:
                    outputs[output_names[name]] = numbers_of(changed[name])
                    continue
                for member in changed[name].members:
                    # gl_Position is the first member of gl_PerVertex, also where names are gone.
                    slot = "gl_Position" if member.name == "_child0" else member.name
                    outputs[slot] = numbers_of(member)
            running = state.nextInstruction
    for slot, numbers in outputs.items():
        yield f"output {slot}", numbers


def find_action(actions: Any, event: int) -> Any:
    for action in actions:
        found = action if action.eventId == event else find_action(action.children, event)
        if found is not None:
            return found
    return None


def vertex_index(controller: Any, action: Any, position: int) -> int:
    """The gl_VertexIndex of a draw's nth vertex."""
    if not action.flags & rd.ActionFlags.Indexed:
        return int(action.vertexOffset + position)
    bound = controller.GetPipelineState().GetIBuffer()
    offset = bound.byteOffset + (action.indexOffset + position) * bound.byteStride
    index = controller.GetBufferData(bound.resourceId, offset, bound.byteStride)
    return int(action.baseVertex + int.from_bytes(index, "little"))


def read_pixel(controller: Any, target: Any, x: int, y: int) -> Optional[str]:
    """As it is stored. RenderDoc's PickPixel would crash lavapipe."""
    texture = next((item for item in controller.GetTextures()
                    if item.resourceId == target.resourceId), None)
    if texture is None or texture.format.Special():
        return None
    form = texture.format
    codes = {2: "e", 4: "f"} if form.compType == rd.CompType.Float else {1: "B", 2: "H", 4: "I"}
    layout = struct.Struct(f"{form.compCount}{codes[form.compByteWidth]}")
    place = rd.Subresource(target.firstMip, target.firstSlice, 0)
    data = controller.GetTextureData(target.resourceId, place)
    width = max(texture.width >> target.firstMip, 1)
    return f"{form.Name()} {list(layout.unpack_from(data, (y * width + x) * layout.size))}"


def debug(controller: Any, options: argparse.Namespace) -> dict[str, Any]:
    controller.SetFrameEvent(options.event, True)
    state = controller.GetPipelineState()
    reflection = state.GetShaderReflection(getattr(rd.ShaderStage, options.stage.title()))
    module = Module(reflection.rawBytes)
    x, y = options.x, options.y
    result: dict[str, Any] = {}
    if options.stage == "vertex":
        action = find_action(controller.GetRootActions(), options.event)
        result.update(vertex=vertex_index(controller, action, x),
                      instance=action.instanceOffset + y)
        trace = controller.DebugVertex(x, y, result["vertex"], 0)
    elif options.stage == "fragment":
        for target in state.GetOutputTargets()[:1]:
            result["pixel"] = read_pixel(controller, target, x, y)
        trace = controller.DebugPixel(x, y, ANY, options.primitive)
    else:
        width, height, _ = reflection.dispatchThreadsDimension
        trace = controller.DebugThread((x // width, y // height, 0), (x % width, y % height, 0))
    if trace is None or trace.debugger is None:
        sys.exit("it gives no trace")
    return dict(result, values=list(values_of(controller, trace, module)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture")
    parser.add_argument("event", type=int)
    parser.add_argument("stage", choices=["vertex", "fragment", "compute"])
    parser.add_argument("x", type=int, help="or the vertex, counted from the draw's first")
    parser.add_argument("y", type=int, help="or the instance, counted from the draw's first")
    parser.add_argument("--primitive", type=int, default=ANY)
    options = parser.parse_args()

    # RenderDoc deletes its log at exit, which must not hit the null device itself.
    rd.SetDebugLogFile("/proc/self/fd/%d" % os.open(os.devnull, os.O_WRONLY))
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])
    file = rd.OpenCaptureFile()
    status = file.OpenFile(options.capture, "rdc", None)
    if status.OK():
        status, controller = file.OpenCapture(rd.ReplayOptions(), None)
    if not status.OK():
        sys.exit(status.Message())
    print(json.dumps(debug(controller, options)), flush=True)
    # A crash while RenderDoc shuts down must not lose a finished run.
    os._exit(0)


if __name__ == "__main__":
    main()
