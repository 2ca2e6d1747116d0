"""Which texels a copy, a blit or a resolve takes, and where it puts them."""

from typing import Any, Dict, Iterator, List, Optional

import renderdoc as rd

import versions

Json = Dict[str, Any]


def _plain(item: Any) -> Any:
    """One of RenderDoc's structured objects, as lists, dictionaries and numbers."""
    kind = item.type.basetype
    children = [item.GetChild(index) for index in range(item.NumChildren())]
    if kind == rd.SDBasic.Array:
        return [_plain(child) for child in children]
    if kind in (rd.SDBasic.Chunk, rd.SDBasic.Struct):
        return {child.name: _plain(child) for child in children}
    return int(item.AsResourceId()) if kind == rd.SDBasic.Resource else item.AsInt()


def _side(resource: int, mip: int, layer: int, corners: List[List[int]]) -> Json:
    """A box whose second corner comes first is flipped."""
    return {"resource": resource, "mip": mip, "layer": layer, "corners": corners}


def _vulkan_side(resource: int, region: Json, prefix: str) -> Json:
    if prefix + "Offsets" in region:
        corners = [[at["x"], at["y"]] for at in region[prefix + "Offsets"]]
    else:
        at, size = region[prefix + "Offset"], region.get("extent") or region["imageExtent"]
        corners = [[at["x"], at["y"]], [at["x"] + size["width"], at["y"] + size["height"]]]
    part = region[prefix + "Subresource"]
    return _side(resource, part["mipLevel"], part["baseArrayLayer"], corners)


def _vulkan_regions(call: Json) -> Optional[List[Json]]:
    # The commands of Vulkan 1.3 hold the same in a struct.
    call = next((own for own in call.values() if isinstance(own, dict) and "pRegions" in own), call)
    target = call.get("destImage", call.get("dstImage"))
    if target is None or "pRegions" not in call:
        return None
    has_source = "srcImage" in call
    prefix = "dst" if has_source else "image"
    return [{"to": _vulkan_side(target, region, prefix),
             "layers": region[prefix + "Subresource"]["layerCount"],
             "from": _vulkan_side(call["srcImage"], region, "src") if has_source else None}
            for region in call["pRegions"]]


def _corners(call: Json, prefix: str) -> List[List[int]]:
    return [[call[prefix + "X" + end], call[prefix + "Y" + end]] for end in "01"]


def _blitted(state: Any, call: Json, textures: Dict[Any, Any]) -> Iterator[Json]:
    """RenderDoc counts all of both framebuffers as used, whatever the mask and the draw buffers."""
    color_bit, depth_or_stencil_bits = 0x4000, 0x0500
    read, draw = state.framebuffer.readFBO, state.framebuffer.drawFBO
    pairs = []
    if call["mask"] & color_bit and read.readBuffer >= 0:
        pairs += [(read.colorAttachments[read.readBuffer], draw.colorAttachments[index])
                  for index in draw.drawBuffers if index >= 0]
    if call["mask"] & depth_or_stencil_bits:
        pairs.append((read.depthAttachment, draw.depthAttachment))

    def side(bound: Any, prefix: str) -> Json:
        view = versions.attachment_view(bound)
        view = versions.within(view, textures.get(view.resource))
        return _side(int(view.resource), view.mip, view.layer, _corners(call, prefix))
    for source, target in pairs:
        yield {"to": side(target, "dst"), "layers": 1, "from": side(source, "src")}


def _blitted_by_name(action: Any, call: Json) -> Json:
    """Only the bound framebuffers can be read, so of others RenderDoc's first pair must do."""
    def side(resource: Any, place: Any, prefix: str) -> Json:
        return _side(int(resource), place.mip, place.slice, _corners(call, prefix))
    return {"to": side(action.copyDestination, action.copyDestinationSubresource, "dst"),
            "layers": 1, "from": side(action.copySource, action.copySourceSubresource, "src")}


def _copied(call: Json) -> Json:
    def side(prefix: str) -> Json:
        x, y = call[prefix + "X"], call[prefix + "Y"]
        return _side(call[prefix + "Handle"], call[prefix + "Level"], call[prefix + "Z"],
                     [[x, y], [x + call["srcWidth"], y + call["srcHeight"]]])
    return {"to": side("dst"), "layers": call["srcDepth"], "from": side("src")}


def regions(controller: Any, action: Any, chunk: Any,
            textures: Dict[Any, Any]) -> Optional[List[Json]]:
    """Of the current event, whose call is `chunk`. None if we cannot tell. Rows are the API's."""
    call = _plain(chunk)
    if chunk.name.startswith("vkCmd"):
        return _vulkan_regions(call)
    if chunk.name.startswith("glBlitNamed"):
        return [_blitted_by_name(action, call)]
    if "srcX0" in call:
        return list(_blitted(controller.GetGLPipelineState(), call, textures))
    return [_copied(call)] if "srcHandle" in call else None
