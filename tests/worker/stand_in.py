"""Stands in for the `renderdoc` module of 1.33 and later. It was never run beside a real one.

It follows parts of the source: upstream's from 1.33 to shortly after 1.35, and that of forks at
1.45 and 1.46. All names were compared with the stubs of one version between.

It lacks the names that 1.33 removed, so the use of one raises. Names in RenderDoc's style are its
API; those in lower case are for tests.
"""

import enum
from typing import NamedTuple


class Struct:
    """Like RenderDoc's, it takes no new attributes."""

    def __init__(self, **fields):
        vars(self).update(fields)

    def __setattr__(self, name, value):
        getattr(self, name)
        vars(self)[name] = value


class ResourceId(NamedTuple):
    number: int

    @staticmethod
    def Null():
        return ResourceId(0)

    def __int__(self):
        return self.number


NULL = ResourceId.Null()
UNBOUNDED = 0xFFFFFFFF

ShaderStage = enum.IntEnum("ShaderStage", dict(
    Vertex=0, Hull=1, Tess_Control=1, Domain=2, Tess_Eval=2, Geometry=3, Pixel=4, Fragment=4,
    Compute=5, Task=6, Amplification=6, Mesh=7, RayGen=8))
ActionFlags = enum.IntFlag("ActionFlags", """Clear Drawcall Dispatch MeshDispatch CmdList SetMarker
    PushMarker PopMarker Present MultiAction Copy Resolve GenMips PassBoundary DispatchRay
    BuildAccStruct Indexed Instanced Indirect BeginPass EndPass CommandBufferBoundary""")
TextureCategory = enum.IntFlag("TextureCategory",
                               "ShaderRead ColorTarget DepthTarget ShaderReadWrite")
BufferCategory = enum.IntFlag("BufferCategory", "Vertex Index Constants ReadWrite")
ResultCode = enum.IntEnum("ResultCode", "Succeeded FileCorrupted DeviceLost")
ShaderEncoding = enum.IntEnum("ShaderEncoding", "GLSL SPIRV")
VarType = enum.IntEnum("VarType", "Float UInt Struct")
CompType = enum.IntEnum("CompType", "UNorm")
ResourceFormatType = enum.IntEnum("ResourceFormatType", "Regular")
CompareFunction = enum.IntEnum("CompareFunction", "AlwaysTrue Less")
StencilOperation = enum.IntEnum("StencilOperation", "Keep")
BlendMultiplier = enum.IntEnum("BlendMultiplier", "One")
BlendOperation = enum.IntEnum("BlendOperation", "Add")
CullMode = enum.IntEnum("CullMode", "Back")
Topology = enum.IntEnum("Topology", "TriangleList")

calls = []
feedback = Struct(data=Struct(basic=Struct(b=True)))
capture = None
log_file = ""


def Subresource(mip, slice, sample):
    return Struct(mip=mip, slice=slice, sample=sample)


def DescriptorRange():
    return Struct(offset=0, descriptorSize=1, count=1, type=0)


def GlobalEnvironment():
    return Struct(enumerateGPUs=True)


def ReplayOptions():
    return Struct()


def ShaderCompileFlags():
    return Struct(flags=[])


def GetLogFile():
    return log_file


def SetDebugLogFile(filename):
    """Given a link, it leaves the old log where it is."""
    global log_file
    log_file = filename


def InitialiseReplay(environment, arguments):
    calls.append(("InitialiseReplay", environment.enumerateGPUs))


def SetConfigSetting(name):
    return feedback if name == "Vulkan_BindlessFeedback" else None


def OpenCaptureFile():
    return Struct(OpenFile=lambda path, kind, progress: result(ResultCode.Succeeded),
                  DriverName=lambda: capture.api,
                  OpenCapture=lambda options, progress: (result(ResultCode.Succeeded),
                                                         ReplayController(capture)),
                  GetAvailableGPUs=lambda: calls.append(("GetAvailableGPUs",)),
                  Shutdown=lambda: None)


def result(code):
    return Struct(code=code, OK=lambda: code == ResultCode.Succeeded, Message=lambda: code.name)


def descriptor(resource=NULL, mip=0, layer=0, offset=0, size=0):
    return Struct(resource=resource, view=ResourceId(9999), firstMip=mip, firstSlice=layer,
                  byteOffset=offset, byteSize=size)


def declaration(name, in_set=0, binding=0, count=1, **more):
    return Struct(name=name, fixedBindSetOrSpace=in_set, fixedBindNumber=binding,
                  bindArraySize=count, **more)


def block(name, in_set=0, binding=0, count=1, buffered=True, specialisation=False):
    return declaration(name, in_set, binding, count, bufferBacked=buffered,
                       compileConstants=specialisation, byteSize=4)


def action(event, flags, children=(), groups=(0, 0, 0), outputs=()):
    return Struct(eventId=event, flags=flags, children=list(children),
                  GetName=lambda chunks: "action %d" % event,
                  events=[Struct(eventId=event, chunkIndex=0)],
                  numIndices=3, numInstances=1, vertexOffset=0, instanceOffset=0,
                  dispatchDimension=groups, dispatchBase=(0, 0, 0),
                  outputs=(tuple(outputs) + (NULL,) * 8)[:8], depthOut=NULL)


class Capture:
    """What a test sets up. All its events have the same state."""

    def __init__(self, api):
        self.api = api
        self.resources, self.textures, self.buffers, self.actions = [], [], [], []
        self.colors, self.depth = [], descriptor()
        self.pipeline = NULL
        self.shaders = {}
        self.stores = {}  # By id: the first offset, and a binding and a descriptor for each.
        self.pushed = set()  # Stores that RenderDoc does not list.
        self.sets = {"graphics": [], "compute": []}
        self.accesses = {}  # By stage and list: what RenderDoc reports without its feedback run.
        self.status = ResultCode.Succeeded

    def resource(self, name):
        self.resources.append(Struct(resourceId=ResourceId(len(self.resources) + 1), name=name))
        return self.resources[-1].resourceId

    def texture(self, name, flags=TextureCategory.ShaderRead, layers=1):
        """Of 4x4 pixels."""
        form = Struct(Name=lambda: "R8_UNORM", type=ResourceFormatType.Regular, compCount=1,
                      compType=CompType.UNorm, compByteWidth=1, BGRAOrder=lambda: False)
        self.textures.append(Struct(resourceId=self.resource(name), format=form, width=4, height=4,
                                    depth=1, arraysize=layers, mips=2, msSamp=1,
                                    creationFlags=flags))
        return self.textures[-1].resourceId

    def buffer(self, name, flags=BufferCategory.Constants, address=0):
        """Of 64 bytes."""
        self.buffers.append(Struct(resourceId=self.resource(name), length=64, creationFlags=flags,
                                   gpuAddress=address))
        return self.buffers[-1].resourceId

    def shader(self, stage, read=(), written=(), blocks=()):
        self.shaders[stage] = Struct(resourceId=self.resource(stage.name + " shader"),
                                     readOnlyResources=list(read),
                                     readWriteResources=list(written), constantBlocks=list(blocks))
        return self.shaders[stage].resourceId

    def store(self, slots, first=0):
        store = self.resource("descriptors")
        self.stores[store] = (first, slots)
        return store

    def bind_set(self, point, store, dynamic=(), pushed=False):
        offsets = [Struct(descriptorByteOffset=at, dynamicBufferByteOffset=by)
                   for at, by in dynamic]
        self.sets[point].append(Struct(descriptorSetResourceId=store, dynamicOffsets=offsets,
                                       pushDescriptor=pushed))
        if pushed:
            self.pushed.add(store)

    def slot(self, store, offset):
        first, slots = self.stores[store]
        if store in self.pushed and offset >= len(slots):
            return None, descriptor()
        assert first <= offset < first + len(slots), "outside the store"
        return slots[offset - first]

    def access(self, stage, kind, index, store, offset):
        self.accesses.setdefault((stage, kind), []).append(Struct(
            descriptor=self.slot(store, offset)[1],
            access=Struct(index=index, arrayElement=0, descriptorStore=store, byteOffset=offset)))


def _depth_and_stencil():
    face = Struct(function=CompareFunction.AlwaysTrue, reference=0, compareMask=255, writeMask=255,
                  failOperation=StencilOperation.Keep, depthFailOperation=StencilOperation.Keep,
                  passOperation=StencilOperation.Keep)
    return dict(depthFunction=CompareFunction.Less), dict(frontFace=face, backFace=face)


def _pipe_state(capture):
    def constant_block(stage, index, element):
        nothing = Struct(descriptor=descriptor(), access=Struct(
            index=0, arrayElement=0, descriptorStore=NULL, byteOffset=0))
        used = next((used for used in capture.accesses.get((stage, "block"), [])
                     if (used.access.index, used.access.arrayElement) == (index, element)), nothing)
        shifted = Struct(**vars(used.descriptor))
        # Only the access counts the set's inline data, so these can be mismatched.
        for bound in capture.sets["compute" if stage == ShaderStage.Compute else "graphics"]:
            shifted.byteOffset += sum(
                each.dynamicBufferByteOffset for each in bound.dynamicOffsets
                if bound.descriptorSetResourceId == used.access.descriptorStore
                and each.descriptorByteOffset == used.access.byteOffset)
        return Struct(descriptor=shifted, access=used.access)

    equation = Struct(source=BlendMultiplier.One, destination=BlendMultiplier.One,
                      operation=BlendOperation.Add)
    return Struct(
        IsCaptureVK=lambda: capture.api == "Vulkan",
        GetGraphicsPipelineObject=lambda: capture.pipeline,
        GetComputePipelineObject=lambda: capture.pipeline,
        GetShaderReflection=capture.shaders.get,
        GetShader=lambda stage: capture.shaders[stage].resourceId,
        GetShaderEntryPoint=lambda stage: "main",
        GetReadOnlyResources=lambda stage: capture.accesses.get((stage, "read"), []),
        GetReadWriteResources=lambda stage: capture.accesses.get((stage, "written"), []),
        GetConstantBlock=constant_block,
        GetOutputTargets=lambda: capture.colors,
        GetDepthTarget=lambda: capture.depth,
        GetPrimitiveTopology=lambda: Topology.TriangleList,
        GetViewport=lambda index: Struct(x=0.0, y=0.0, width=4.0, height=4.0, minDepth=0.0,
                                         maxDepth=1.0),
        GetScissor=lambda index: Struct(x=0, y=0, width=4, height=4, enabled=True),
        GetColorBlends=lambda: [Struct(enabled=False, writeMask=7, colorBlend=equation,
                                       alphaBlend=equation)])


class ReplayController:
    def __init__(self, capture):
        self._capture = capture

    def GetResources(self):
        return self._capture.resources

    def GetTextures(self):
        return self._capture.textures

    def GetBuffers(self):
        return self._capture.buffers

    def GetRootActions(self):
        return self._capture.actions

    def GetStructuredFile(self):
        return Struct(chunks=[Struct(name="draw")])

    def SetFrameEvent(self, event, force):
        pass

    def GetFatalErrorStatus(self):
        return result(self._capture.status)

    def GetPipelineState(self):
        return _pipe_state(self._capture)

    def GetVulkanPipelineState(self):
        if self._capture.api != "Vulkan":
            return None
        depth, stencil = _depth_and_stencil()
        return Struct(rasterizer=Struct(cullMode=CullMode.Back, frontCCW=True),
                      depthStencil=Struct(depthTestEnable=True, depthWriteEnable=False,
                                          stencilTestEnable=False, **depth, **stencil),
                      **{point: Struct(descriptorSets=sets)
                         for point, sets in self._capture.sets.items()})

    def GetGLPipelineState(self):
        if self._capture.api == "Vulkan":
            return None
        depth, stencil = _depth_and_stencil()
        return Struct(rasterizer=Struct(state=Struct(cullMode=CullMode.Back, frontCCW=True)),
                      vertexProcessing=Struct(clipOriginLowerLeft=True),
                      depthState=Struct(depthEnable=True, depthWrites=False, **depth),
                      stencilState=Struct(stencilEnable=False, **stencil))

    def GetDescriptorStores(self):
        return [Struct(resourceId=store, descriptorByteSize=1, firstDescriptorOffset=first,
                       descriptorCount=len(slots))
                for store, (first, slots) in self._capture.stores.items()
                if store not in self._capture.pushed]

    def _slots(self, store, ranges):
        slots = [self._capture.slot(store, span.offset + i * span.descriptorSize)
                 for span in ranges for i in range(span.count)]
        calls.append(("descriptors", len(slots)))
        return slots

    def GetDescriptors(self, store, ranges):
        return [found for _, found in self._slots(store, ranges)]

    def GetDescriptorLocations(self, store, ranges):
        return [Struct(fixedBindNumber=binding or 0, logicalBindName="" if binding is None else "a")
                for binding, _ in self._slots(store, ranges)]

    def GetCBufferVariableContents(self, pipeline, shader, stage, entry, slot, buffer, offset,
                                   length):
        """One variable, that tells what was read."""
        return [Struct(name="read", type=VarType.UInt, rows=1, columns=3, members=[],
                       value=Struct(u32v=(buffer.number, offset, length) + (0,) * 13))]

    def GetBufferData(self, buffer, offset, length):
        return bytes(64)

    def GetTextureData(self, texture, sub):
        """Each pixel holds its row, and ten times its layer."""
        side = 4 >> sub.mip
        return bytes(10 * sub.slice + row for row in range(side) for _ in range(side))

    def BuildTargetShader(self, entry, encoding, source, flags, stage):
        return self._capture.resource(source.decode()), ""

    def ReplaceResource(self, original, replacement):
        calls.append(("ReplaceResource", original, replacement))

    def RemoveReplacement(self, original):
        calls.append(("RemoveReplacement", original))

    def FreeTargetResource(self, resource):
        calls.append(("FreeTargetResource", resource))
