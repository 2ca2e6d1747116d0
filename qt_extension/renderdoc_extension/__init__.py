"""The RenderDoc extension: menu entries that lead to shaderprobe's panel."""

from typing import Any, Callable, Dict, Optional

import qrenderdoc as qrd

from .dock import Dock

panel = None  # type: Optional[Dock]


def register(version: str, context: Any) -> None:
    global panel
    dock = panel = Dock(context)

    def entry(act: Callable[[Dict[str, Any]], None]) -> Callable[[Any, Any], None]:
        def callback(_context: Any, data: Any) -> None:
            if dock is panel:
                dock.show()
                act(dict(data))
        return callback

    timings = entry(lambda _: dock.send(show="timings"))
    heatmap = entry(lambda _: dock.send(metric="time", show="image"))
    pixel = entry(lambda _: dock.trace_picked_pixel())
    vertex = entry(dock.trace_vertex)

    menus = context.Extensions()
    menus.RegisterWindowMenu(qrd.WindowMenu.Window, ["shaderprobe"], entry(lambda _: None))
    for title, callback in (("Time with shaderprobe", timings),
                            ("Heatmap with shaderprobe", heatmap)):
        menus.RegisterContextMenu(qrd.ContextMenu.EventBrowser_Event, [title], callback)
        menus.RegisterPanelMenu(qrd.PanelMenu.EventBrowser, [title], callback)
    menus.RegisterPanelMenu(qrd.PanelMenu.TextureViewer, ["Trace Pixel with shaderprobe"], pixel)
    menus.RegisterPanelMenu(qrd.PanelMenu.TextureViewer, ["Heatmap with shaderprobe"], heatmap)
    # The vertices after a geometry shader are not those that the vertex shader ran for.
    for place in (qrd.ContextMenu.MeshPreview_VSInVertex, qrd.ContextMenu.MeshPreview_VSOutVertex):
        menus.RegisterContextMenu(place, ["Trace Vertex with shaderprobe"], vertex)


def unregister() -> None:
    global panel
    if panel is not None:
        panel.close()
    panel = None
