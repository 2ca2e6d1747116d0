"""All that differs between versions of RenderDoc's Python API, and between its hosts."""

import codecs
import contextlib
import os
import sys
import types
from typing import Any, Dict, Iterator, List, NamedTuple, Tuple, Union

import renderdoc as rd

# Where a shader's resource or a target is, in the same form for every version.
View = NamedTuple("View", [("resource", Any), ("mip", int), ("layer", int), ("offset", int)])
Resource = NamedTuple("Resource", [("name", str), ("in_set", int), ("binding", int),
                                   ("views", List[View])])
Block = NamedTuple("Block", [("buffer", Any), ("offset", int), ("size", int), ("in_set", int),
                             ("binding", int)])

# Above any device's maxPushDescriptors that matters: most have 32.
_MOST_PUSHED = 4096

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
        return View(bound.resourceId, max(bound.firstMip, 0), max(bound.firstSlice, 0), 0)
    return View(bound.resource, bound.firstMip, bound.firstSlice, bound.byteOffset)


def attachment_view(attached: Any) -> View:
    """From an OpenGL framebuffer's attachment, which is a Descriptor too from 1.33."""
    if hasattr(attached, "mipLevel"):
        return View(attached.resourceId, attached.mipLevel, attached.slice, 0)
    return view_of(attached)


def within(view: View, texture: Any) -> View:
    """For a renderbuffer, RenderDoc leaves the mip and layer of what was attached before it."""
    if texture is None:
        return view
    return view._replace(mip=min(view.mip, texture.mips - 1),
                         layer=min(view.layer, max(texture.arraysize, texture.depth) - 1))


def bindings(controller: Any) -> Union["_Bindpoints", "_Descriptors"]:
    """What is bound to the shaders at the current event."""
    if hasattr(controller, "GetDescriptors"):
        return _Descriptors(controller)
    return _Bindpoints(controller)


class _Bindpoints:
    """Up to 1.32."""

    def __init__(self, controller: Any) -> None:
        self._controller = controller
        self._state = controller.GetPipelineState()

    def _opengl_writables(self, stage: Any) -> Iterator[Resource]:
        """GetReadWriteResources mixes up OpenGL's three kinds, and reads past the end of one."""
        bound = self._controller.GetGLPipelineState()
        points = self._state.GetBindpointMapping(stage).readWriteResources
        for resource in self._state.GetShaderReflection(stage).readWriteResources:
            unit = points[resource.bindPoint].bind
            if resource.isTexture:
                views = [View(image.resourceId, image.mipLevel,
                              0 if image.layered else image.slice, 0)
                         for image in bound.images]
            else:
                is_block = len(resource.variableType.members) > 0
                views = [View(buffer.resourceId, 0, 0, buffer.byteOffset) for buffer in
                         (bound.shaderStorageBuffers if is_block else bound.atomicBuffers)]
            yield Resource(resource.name, 0, unit, views[unit:unit + 1])

    def resources(self, stage: Any, writable: bool) -> Iterator[Resource]:
        if writable and not self._state.IsCaptureVK():
            yield from self._opengl_writables(stage)
            return
        declared, bound = _declared_and_bound(self._state, stage, writable)
        mapping = self._state.GetBindpointMapping(stage)
        points = mapping.readWriteResources if writable else mapping.readOnlyResources
        arrays = {(array.bindPoint.bindset, array.bindPoint.bind): array for array in bound}
        for resource in declared:
            point = points[resource.bindPoint]
            array = arrays.get((point.bindset, point.bind))
            views = [view_of(item) for item in array.resources] if array else []
            if writable:
                views = self._with_offsets(stage, point, views)
            yield Resource(resource.name, point.bindset, point.bind, views)

    def _with_offsets(self, stage: Any, point: Any, views: List[View]) -> List[View]:
        """Only Vulkan's own state says where in a buffer a descriptor starts."""
        vulkan = self._controller.GetVulkanPipelineState()
        sets = (vulkan.compute if stage == rd.ShaderStage.Compute
                else vulkan.graphics).descriptorSets
        if not views or point.bindset >= len(sets):
            return views
        elements = sets[point.bindset].bindings[point.bind].binds
        if len(elements) != len(views):
            return views
        return [view._replace(offset=each.byteOffset) for view, each in zip(views, elements)]

    def constant_block(self, stage: Any, index: int, declared: Any) -> Block:
        bound = self._state.GetConstantBuffer(stage, index, 0)
        point = self._state.GetBindpointMapping(stage).constantBlocks[declared.bindPoint]
        return Block(bound.resourceId, bound.byteOffset, bound.byteSize, point.bindset, point.bind)


class _Descriptors:
    """From 1.33."""

    def __init__(self, controller: Any) -> None:
        self._controller = controller
        self._state = controller.GetPipelineState()
        self._stores = {}  # type: Dict[Any, Any]

    def resources(self, stage: Any, writable: bool) -> Iterator[Resource]:
        declared, bound = _declared_and_bound(self._state, stage, writable)
        listed = {used.access.index: used for used in bound}
        for index, resource in enumerate(declared):
            used = listed.get(index)
            if self._is_array(resource):
                descriptors = self._array(stage, resource, resource.bindArraySize)[0]
            else:
                descriptors = [used.descriptor] if used else []
            yield Resource(resource.name, *self._place(resource, used),
                           [view_of(descriptor) for descriptor in descriptors])

    def constant_block(self, stage: Any, index: int, declared: Any) -> Block:
        """Of an array of blocks, the first."""
        if not declared.bufferBacked:
            # Its descriptor names a command buffer, a pipeline or a program.
            return Block(rd.ResourceId.Null(), 0, 0, 0, 0)
        used = self._state.GetConstantBlock(stage, index, 0)
        descriptor, shift = used.descriptor, 0
        bound, store = self._set_of(stage, declared)
        if store is not None and self._is_array(declared):
            descriptors, first = self._array(stage, declared, 1)
            descriptor = descriptors[0] if descriptors else descriptor
            shift = _dynamic_offset(bound, first - store.firstDescriptorOffset)
        elif store is not None and used.access.descriptorStore == store.resourceId:
            # RenderDoc has added the wrong one, or none, if the set starts with inline data.
            at = used.access.byteOffset
            shift = (_dynamic_offset(bound, at - store.firstDescriptorOffset)
                     - _dynamic_offset(bound, at))
        return Block(descriptor.resource, descriptor.byteOffset + shift, descriptor.byteSize,
                     *self._place(declared, used))

    def _place(self, declared: Any, used: Any) -> Tuple[int, int]:
        """The set and binding. On OpenGL a program can change them, so reflection lacks them."""
        if self._state.IsCaptureVK():
            return declared.fixedBindSetOrSpace, declared.fixedBindNumber
        if used is None or used.access.descriptorStore == rd.ResourceId.Null():
            return 0, 0
        return 0, self._binding_at(used.access.descriptorStore, used.access.byteOffset)

    def _is_array(self, declared: Any) -> bool:
        """On OpenGL each element is declared by itself."""
        return bool(self._state.IsCaptureVK() and declared.bindArraySize > 1)

    def _set_of(self, stage: Any, declared: Any) -> Tuple[Any, Any]:
        """The bound Vulkan set and its store. Descriptor buffers have none."""
        if not self._state.IsCaptureVK():
            return None, None
        vulkan = self._controller.GetVulkanPipelineState()
        pipeline = vulkan.compute if stage == rd.ShaderStage.Compute else vulkan.graphics
        if declared.fixedBindSetOrSpace >= len(pipeline.descriptorSets):
            return None, None
        bound = pipeline.descriptorSets[declared.fixedBindSetOrSpace]
        if not self._stores:
            self._stores = {each.resourceId: each
                            for each in self._controller.GetDescriptorStores()}
        if bound.pushDescriptor:
            return bound, self._pushed_store(bound.descriptorSetResourceId)
        return bound, self._stores.get(bound.descriptorSetResourceId)

    def _pushed_store(self, resource: Any) -> Any:
        """RenderDoc can read push descriptors, but does not list them as a store."""
        places = self._controller.GetDescriptorLocations(resource, [_range(0, _MOST_PUSHED)])
        return types.SimpleNamespace(resourceId=resource, firstDescriptorOffset=0,
                                     descriptorCount=sum(bool(at.logicalBindName) for at in places))

    def _array(self, stage: Any, declared: Any, most: int) -> Tuple[List[Any], int]:
        """An array's descriptors, read from its set, and where they start in it.

        RenderDoc itself lists them only after the run that keep_the_lone_replay switches off.
        """
        store = self._set_of(stage, declared)[1]
        if store is None:
            return [], 0
        first = self._start_of(store, declared.fixedBindNumber)
        count = min(self._start_of(store, declared.fixedBindNumber + 1) - first, most)
        descriptors = self._controller.GetDescriptors(store.resourceId, [_range(first, count)])
        return list(descriptors), first

    def _start_of(self, store: Any, binding: int) -> int:
        """By bisection: a set's descriptors are in order, and there can be a million."""
        low = int(store.firstDescriptorOffset)
        high = low + store.descriptorCount
        while low < high:
            middle = (low + high) // 2
            if self._binding_at(store.resourceId, middle) < binding:
                low = middle + 1
            else:
                high = middle
        return low

    def _binding_at(self, store: Any, offset: int) -> int:
        locations = self._controller.GetDescriptorLocations(store, [_range(offset, 1)])
        return int(locations[0].fixedBindNumber)


def _dynamic_offset(bound: Any, place: int) -> int:
    """Unlike offsets in a store, `place` does not count the set's inline uniform data."""
    return sum(each.dynamicBufferByteOffset for each in bound.dynamicOffsets
               if each.descriptorByteOffset == place)


def _range(offset: int, count: int) -> Any:
    """In a descriptor set, and in OpenGL's store, each descriptor counts as one byte."""
    span = rd.DescriptorRange()
    span.offset, span.descriptorSize, span.count = offset, 1, count
    return span


def _declared_and_bound(state: Any, stage: Any, writable: bool) -> Tuple[Any, Any]:
    reflection = state.GetShaderReflection(stage)
    if writable:
        return reflection.readWriteResources, state.GetReadWriteResources(stage)
    return reflection.readOnlyResources, state.GetReadOnlyResources(stage)


def library_path() -> str:
    """RenderDoc's API does not say which file it is in."""
    with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
        paths = [line.rstrip("\n").split(None, 5)[-1] for line in maps]
    return next((path for path in paths if os.path.basename(path) == "librenderdoc.so"), "")


def allow_any_text() -> None:
    """RenderDoc hands Python each name as strict UTF-8, and a program's names may be anything."""
    codecs.register_error("strict", codecs.backslashreplace_errors)


def drop_the_log() -> None:
    """RenderDoc's log would stay behind in /tmp if the worker were killed."""
    old = rd.GetLogFile()
    # It deletes its log at exit, so the null device goes by a name that cannot be deleted.
    rd.SetDebugLogFile("/proc/self/fd/%d" % os.open(os.devnull, os.O_WRONLY))
    # From 1.27, and in Debian's 1.24, it refuses a link. It then logs nowhere, but leaves the file.
    with contextlib.suppress(OSError):
        os.unlink(old)


def start_replay() -> None:
    """RenderDoc's thread that lists GPUs must not race with us for the process's environment."""
    if "qrenderdoc" in sys.builtin_module_names:
        # It has made the one call of InitialiseReplay that is allowed. This waits for the thread.
        handle = rd.OpenCaptureFile()
        handle.GetAvailableGPUs()
        handle.Shutdown()
        return
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])


def keep_the_lone_replay() -> None:
    """For a shader with printf or a descriptor array, RenderDoc would replay the event with its
    own patched shader in place of the replay that the layer waits for. This is never saved."""
    setting = rd.SetConfigSetting("Vulkan_BindlessFeedback")
    if setting is not None:
        setting.data.basic.b = False
