"""The calls that the session can make. Each public method of Replay is one."""

import array
import os
import sys
from typing import Any, Dict, List, Optional

import renderdoc as rd

import bridge
import events
import opengl
import outputs
import state
import transfers
import versions

Json = Dict[str, Any]

# The file is at fault; with any other result, this machine is.
_BAD_FILE = ("FileNotFound", "FileIOFailed", "FileCorrupted", "FileIncompatibleVersion",
             "APIIncompatibleVersion", "APIDataCorrupted", "APIUnsupported", "ImageUnsupported",
             "CompressionFailed")
_DEPTH_TARGET = 0xFFFFFFFF


class Failure(Exception):
    """`kind` is RenderDoc's name for the result, after "input:" if the file is at fault."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def _check(result: Any) -> None:
    if not result.OK():
        code = str(result.code.name)
        raise Failure(("input:" if code in _BAD_FILE else "") + code, result.Message())


class Replay:
    def __init__(self, bulk: int, layer_path: str) -> None:
        self._bulk = bulk
        self._layer_path = layer_path
        self._file = None  # type: Any
        self._is_opengl = False
        self._controller = None  # type: Any
        self._names = {}  # type: Dict[Any, str]
        self._textures = {}  # type: Dict[Any, Any]
        self._buffers = {}  # type: Dict[Any, Any]
        self._replaced = {}  # type: Dict[Any, Any]
        self._early = None  # type: Optional[opengl.EarlyTargets]
        versions.allow_any_text()
        versions.drop_the_log()
        versions.start_replay()
        versions.keep_the_lone_replay()

    def describe_host(self) -> Json:
        return {"version": rd.GetVersionString(), "module": getattr(rd, "__file__", ""),
                "host": sys.executable, "python": sys.version.split()[0],
                "library": versions.library_path()}

    def close(self) -> None:
        # Shutting down saves RenderDoc's cache of its own shaders, which speeds up the next start.
        for handle in (self._controller, self._file):
            if handle is not None:
                handle.Shutdown()
        rd.ShutdownReplay()

    def set_environment(self, variables: Dict[str, str]) -> None:
        """Before the capture is opened, this can put a further layer beneath RenderDoc."""
        os.environ.update(variables)

    def load_layer(self) -> None:
        try:
            if self._is_opengl:
                self._layer_path = opengl.load_hook(self._layer_path)
            bridge.call(os.fsencode(self._layer_path))
        except OSError as error:
            raise Failure("layer", "cannot load shaderprobe's layer: {}".format(error))

    def open_file(self, path: str) -> str:
        """Returns the name of the capture's graphics API."""
        self._file = rd.OpenCaptureFile()
        _check(self._file.OpenFile(path, "rdc", None))
        api = str(self._file.DriverName())
        self._is_opengl = api.startswith("OpenGL")
        return api

    def open_replay(self) -> List[Json]:
        """Returns the events."""
        self.load_layer()
        result, self._controller = self._file.OpenCapture(rd.ReplayOptions(), None)
        _check(result)
        controller = self._controller
        self._names = {item.resourceId: item.name for item in controller.GetResources()}
        self._textures = {item.resourceId: item for item in controller.GetTextures()}
        self._buffers = {item.resourceId: item for item in controller.GetBuffers()}
        found = list(events.walk(controller.GetRootActions(), controller.GetStructuredFile(),
                                 self._names))
        if not self._is_opengl:
            return found
        self._early = opengl.EarlyTargets(found, controller)
        return opengl.corrected(found, self._early, self._names)

    def replay(self, event: int) -> None:
        self._controller.SetFrameEvent(event, True)
        _check(self._controller.GetFatalErrorStatus())

    def replace(self, shaders: List[Json]) -> None:
        """Each has a stage, the events that use the old shader, and its place in the bulk file."""
        controller = self._controller
        # Each change replays up to the current event, which must not run a new shader unwatched.
        controller.SetFrameEvent(0, False)
        for old, new in self._replaced.items():
            controller.RemoveReplacement(old)
            controller.FreeTargetResource(new)
        self._replaced = {}
        stages = {name: stage for stage, name in versions.stages(False) + versions.stages(True)}
        wanted = {}
        for shader in shaders:
            for event in shader["events"]:
                controller.SetFrameEvent(event, False)
                wanted[controller.GetPipelineState().GetShader(stages[shader["stage"]])] = shader
        controller.SetFrameEvent(0, False)
        for old, shader in wanted.items():
            code = os.pread(self._bulk, shader["size"], shader["offset"])
            encoding = rd.ShaderEncoding.GLSL if self._is_opengl else rd.ShaderEncoding.SPIRV
            new, errors = controller.BuildTargetShader(
                "main", encoding, code, rd.ShaderCompileFlags(), stages[shader["stage"]])
            if new == rd.ResourceId.Null():
                raise Failure("replay", "RenderDoc cannot build the new shader: " + errors)
            controller.ReplaceResource(old, new)
            self._replaced[old] = new
        _check(controller.GetFatalErrorStatus())

    def layer(self, size: int) -> int:
        return int(bridge.call(os.fsencode(self._layer_path), "shaderprobe_layer_call",
                               self._bulk, size))

    def state(self, dispatch: bool) -> Json:
        kind = opengl.StateReader if self._is_opengl else state.StateReader
        reader = kind(self._controller, self._names, self._textures, self._buffers)
        return reader.read(dispatch)

    def outputs(self, dispatch: Optional[bool], by_address: bool = False) -> List[Json]:
        """Puts in the bulk file all that the current event can write to, or, for None, all that
        any event can."""
        reader = outputs.Reader(self._controller, self._textures, self._buffers, self._is_opengl)
        listed = []
        offset = 0
        parts = reader.of_frame() if dispatch is None else reader.of_event(dispatch)
        for part in reader.with_addressed(parts) if by_address else parts:
            start = offset
            for data in reader.contents(part):
                offset = self._write(data, offset)
            if offset > start:
                listed.append(dict(reader.describe(part), name=self._names.get(part.resource, ""),
                                   bytes=offset - start))
        return listed

    def resources(self) -> List[Json]:
        """The buffers and images, with the events that use them."""
        found = []
        for item in self._controller.GetResources():
            resource = item.resourceId
            texture, buffer = self._textures.get(resource), self._buffers.get(resource)
            if texture is not None:
                own = {"bytes": texture.byteSize, "format": texture.format.Name(),
                       "width": texture.width, "height": texture.height, "depth": texture.depth,
                       "mips": texture.mips, "layers": texture.arraysize, "samples": texture.msSamp}
            elif buffer is not None:
                own = {"bytes": buffer.length}
            else:
                continue
            uses = [(use.eventId, state.name_of(use.usage))
                    for use in self._controller.GetUsage(resource)]
            uses = sorted(self._early.corrected(resource, uses) if self._early else uses)
            found.append(dict(own, id=int(resource), name=item.name, uses=uses,
                              named=not item.autogeneratedName))
        return found

    def target(self, location: Optional[int], layer: int) -> Optional[Json]:
        """Puts a colour target in the bulk file: by default the first, or else the depth target."""
        bound = self._controller.GetPipelineState()
        colors = list(bound.GetOutputTargets())
        choices = colors + [bound.GetDepthTarget()]
        if location is not None:
            choices = choices[-1:] if location == _DEPTH_TARGET else colors[location:][:1]
        for view in map(versions.view_of, choices):
            if view.resource in self._textures:
                view = versions.within(view, self._textures[view.resource])
                flips = self._is_opengl and opengl.is_bottom_up(self._controller)
                return self.image(int(view.resource), view.mip, view.layer + layer, 0, flips)
        return None

    def image(self, resource: int, mip: int, layer: int, sample: int, flips: bool) -> Json:
        """Puts it in the bulk file. The layers of a 3D image are its slices."""
        key, texture = next(item for item in self._textures.items() if int(item[0]) == resource)
        slices = max(texture.depth >> mip, 1)
        place = rd.Subresource(mip, layer if texture.depth <= 1 else 0, sample)
        data = self._controller.GetTextureData(key, place)
        if slices > 1:
            data = data[layer * len(data) // slices:(layer + 1) * len(data) // slices]
        if flips:
            data = opengl.top_row_first(data, max(texture.height >> mip, 1))
        return dict(outputs.describe_texture(texture, mip, self._is_opengl),
                    bytes=self._write(data, 0), name=self._names.get(key, ""))

    def contents(self, resource: int) -> int:
        """Puts all of a buffer or an image in the bulk file, and returns its size."""
        reader = outputs.Reader(self._controller, self._textures, self._buffers, self._is_opengl)
        size = 0
        for part in reader.of_resource(resource):
            for data in reader.contents(part):
                size = self._write(data, size)
        return size

    def ending(self) -> Json:
        """At the last event: the image that was presented, or 0, and how images are to be shown."""
        shown = [action.copyDestination for action in self._actions()
                 if versions.has_flag(action, "Present")]
        return {"presented": int(shown[-1]) if shown else 0,
                "bottom_up": self._is_opengl and opengl.is_bottom_up(self._controller)}

    def regions(self, event: int) -> Optional[List[Json]]:
        """Of the current event."""
        chunks = self._controller.GetStructuredFile().chunks
        calls = [(action, chunks[each.chunkIndex]) for action in self._actions()
                 for each in action.events
                 if each.eventId == event and each.chunkIndex < len(chunks)]
        if not calls:
            return None
        return transfers.regions(self._controller, *calls[0], self._textures)

    def indices(self, event: int) -> int:
        """Puts the vertex indices of the current draw in the bulk file, as 32 bits each, with all
        ones for a restart. Returns their size."""
        action = next(action for action in self._actions() if action.eventId == event)
        bound = self._controller.GetPipelineState().GetIBuffer()
        size = bound.byteStride
        data = self._controller.GetBufferData(
            bound.resourceId, bound.byteOffset + action.indexOffset * size,
            action.numIndices * size)
        stored = array.array({1: "B", 2: "H"}.get(size, "I"), data)
        restart = (1 << 8 * stored.itemsize) - 1
        return self._write(array.array("I", (
            (-1 if index == restart else index + action.baseVertex) & 0xFFFFFFFF
            for index in stored)).tobytes(), 0)

    def _actions(self) -> List[Any]:
        return list(events.flat(self._controller.GetRootActions()))

    def _write(self, data: bytes, offset: int) -> int:
        rest = memoryview(data)
        while rest:
            count = os.pwrite(self._bulk, rest, offset)
            rest = rest[count:]
            offset += count
        return offset
