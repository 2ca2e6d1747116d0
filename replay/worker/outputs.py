"""What an event, or a frame, can write to."""

from typing import Any, Dict, Iterator, List, NamedTuple

import renderdoc as rd

import versions

Json = Dict[str, Any]

# Stored baselines have a hash of each image's first 16 layers.
_LAYERS_IN_A_PART = 16

# A buffer, or some layers of one mip of an image.
Part = NamedTuple("Part", [("resource", Any), ("mip", int), ("layer", int), ("is_target", bool)])


def describe_texture(texture: Any, mip: int, is_opengl: bool) -> Json:
    form = texture.format
    packing = form.type.name
    # OpenGL has 24 bits of depth at the top of their word, and RenderDoc leaves them there.
    if is_opengl and (packing == "D24S8" or form.Name() == "D24"):
        packing = "S8D24" if packing == "D24S8" else "X8D24"
    return {"width": max(texture.width >> mip, 1), "height": max(texture.height >> mip, 1),
            "format": form.Name(), "packing": packing, "number": form.compType.name,
            "components": form.compCount, "component_bytes": form.compByteWidth,
            "bgra": form.BGRAOrder()}


class Reader:
    def __init__(self, controller: Any, textures: Dict[Any, Any], buffers: Dict[Any, Any],
                 is_opengl: bool) -> None:
        self._controller = controller
        self._textures = textures
        self._buffers = buffers
        self._is_opengl = is_opengl

    def of_event(self, dispatch: bool) -> List[Part]:
        bound = self._controller.GetPipelineState()
        attached = [] if dispatch else list(bound.GetOutputTargets()) + [bound.GetDepthTarget()]
        targets = set(map(versions.view_of, attached))
        views = set(targets)
        bindings = versions.bindings(self._controller)
        # RenderDoc does not list an array in a descriptor buffer, which may then be any resource.
        is_unknown = False
        for stage, _ in versions.stages(dispatch):
            if bound.GetShaderReflection(stage) is not None:
                for resource in bindings.resources(stage, True):
                    views.update(view._replace(offset=0) for view in resource.views)
                    is_unknown |= not resource.views and not self._is_opengl
        parts = [part for view in sorted(views) for part in self._parts(view, view in targets)]
        listed = {part[:3] for part in parts}
        others = self.of_frame() if is_unknown else []
        return parts + [part for part in others if part[:3] not in listed]

    def of_frame(self) -> List[Part]:
        kinds = rd.TextureCategory
        written = kinds.ColorTarget | kinds.DepthTarget | kinds.ShaderReadWrite
        views = [versions.View(resource, mip, 0, 0)
                 for resource, texture in self._textures.items()
                 if texture.creationFlags & written for mip in range(texture.mips)]
        views += [versions.View(resource, 0, 0, 0) for resource, buffer in self._buffers.items()
                  if buffer.creationFlags & rd.BufferCategory.ReadWrite]
        return [part for view in sorted(views) for part in self._parts(view, False)]

    def of_resource(self, number: int) -> List[Part]:
        resource = next(key for key in list(self._textures) + list(self._buffers)
                        if int(key) == number)
        mips = self._textures[resource].mips if resource in self._textures else 1
        return [part for mip in range(mips)
                for part in self._parts(versions.View(resource, mip, 0, 0), False)]

    def with_addressed(self, parts: List[Part]) -> List[Part]:
        """Nothing tells which buffers a shader reaches by address, so this adds all that it can."""
        listed = {part.resource for part in parts}
        return parts + [Part(resource, 0, 0, False) for resource in sorted(self._buffers)
                        if self._buffers[resource].gpuAddress and resource not in listed]

    def _parts(self, view: versions.View, is_target: bool) -> List[Part]:
        """A view does not say where it ends, so it is taken to run to the last layer."""
        texture = self._textures.get(view.resource)
        view = versions.within(view, texture)
        layers = texture.arraysize if texture is not None else 1
        return [Part(view.resource, view.mip, layer, is_target)
                for layer in range(min(view.layer, layers - 1), layers, _LAYERS_IN_A_PART)]

    def _layers(self, part: Part) -> range:
        return range(part.layer, min(self._textures[part.resource].arraysize,
                                     part.layer + _LAYERS_IN_A_PART))

    def contents(self, part: Part) -> Iterator[bytes]:
        if part.resource in self._buffers:
            yield self._controller.GetBufferData(part.resource, 0, 0)
        if part.resource not in self._textures:
            return
        for layer in self._layers(part):
            for sample in range(max(self._textures[part.resource].msSamp, 1)):
                yield self._controller.GetTextureData(part.resource,
                                                      rd.Subresource(part.mip, layer, sample))

    def describe(self, part: Part) -> Json:
        texture = self._textures.get(part.resource)
        if texture is None:
            return {"resource": int(part.resource)}
        is_bottom_up = (part.is_target and self._is_opengl and
                        self._controller.GetGLPipelineState().vertexProcessing.clipOriginLowerLeft)
        return dict(describe_texture(texture, part.mip, self._is_opengl),
                    resource=int(part.resource), mip=part.mip,
                    layer=part.layer, layers=len(self._layers(part)),
                    depth=max(texture.depth >> part.mip, 1), samples=max(texture.msSamp, 1),
                    target=part.is_target, bottom_up=bool(is_bottom_up))
