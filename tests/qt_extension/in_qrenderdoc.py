"""Run by qrenderdoc's --ui-python. It uses RenderDoc and the docked panel, writes down what it saw
for hosts_test.cpp to judge, and then quits RenderDoc through its menu."""

import ctypes
import json
import os
import re
import subprocess
import sys
import threading
import time
import traceback

import qrenderdoc as qrd
import renderdoc as rd

context = globals()["pyrenderdoc"]
plan = json.loads(os.environ["TEST_PLAN"])
seen = {}


def on_ui(work):
    done = threading.Event()
    result = []

    def call():
        result.append(work())
        done.set()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(()))
    context.Extensions().GetMiniQtHelper().InvokeOntoUIThread(call)
    assert done.wait(120), "RenderDoc's UI thread did not answer"
    return result[0]


def wait_for(find):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        found = find()
        if found:
            return found
        time.sleep(0.1)
    raise TimeoutError("the panel's last report was %r" % dock().last_report)


def dock():
    return sys.modules["shaderprobe"].panel


def report(ready=lambda _: True):
    def find():
        dock().last_report = None
        on_ui(lambda: dock().send(report=True))
        answer = wait_for(lambda: dock().last_report)
        return not answer["busy"] and ready(answer) and answer
    return wait_for(find)


def traced(words, event):
    return report(lambda now: words in now["headline"] and now["event"] == event)


def run(*arguments):
    return subprocess.check_output([str(item) for item in arguments], universal_newlines=True)


def size_of(window):
    text = run("xwininfo", "-id", window)
    return [int(re.search(side + r": (\d+)", text).group(1)) for side in ("Width", "Height")]


def ancestors(window):
    text = run("xwininfo", "-id", window, "-tree")
    parent = re.search(r"Parent window id: (\w+)( \(the root)?", text)
    return [] if parent.group(2) else [int(parent.group(1), 16)] + ancestors(parent.group(1))


def resize(main, panel, width, height):
    before = size_of(ancestors(panel)[0])
    run("xdotool", "windowmove", main, 0, 0, "windowsize", main, width, height)
    wait_for(lambda: before != size_of(ancestors(panel)[0]) == size_of(panel))
    return {"panel": size_of(panel), "dock": size_of(ancestors(panel)[0]),
            "top_level": ancestors(panel)[-1]}


def select(event, pixel):
    on_ui(lambda: context.SetEventID([], event, event))
    on_ui(lambda: context.GetTextureViewer().GotoLocation(*pixel))
    return traced("pixel %d,%d" % pixel, event)


def pick_with_no_draw_chosen(pixel):
    viewer = on_ui(context.GetTextureViewer)
    image = context.GetAction(plan["events"][0]).outputs[0]
    on_ui(lambda: viewer.ViewTexture(image, rd.CompType.Typeless, False))
    on_ui(lambda: viewer.GotoLocation(*pixel))
    answer = report(lambda now: now["cause"])
    on_ui(lambda: viewer.ViewFollowedResource(qrd.FollowType.OutputColor, rd.ShaderStage.Pixel,
                                              0, 0))
    return answer


def click(window, x, y):
    run("xdotool", "mousemove", "--window", window, x, y, "click", 1, "sleep", 0.3)


def use_the_panel(panel):
    first, second = plan["events"]
    width, height = size_of(panel)
    click(panel, width // 2, height - 8)  # The status bar, for the focus.
    run("xdotool", "key", "ctrl+shift+F5", "F10", "F10", "F10")
    seen["stepped"] = report(lambda now: now["line"] == 10)
    run("xdotool", "key", "ctrl+l", "6", "comma", "2", "Return")
    traced("pixel 6,2", second)
    wait_for(lambda: on_ui(context.GetTextureViewer().GetPickedLocation) != (3, 1))
    seen["renderdoc_pixel"] = on_ui(context.GetTextureViewer().GetPickedLocation)
    run("xdotool", "key", "alt+Left")
    wait_for(lambda: context.CurEvent() != second)
    seen["renderdoc_event"] = context.CurEvent()
    on_ui(lambda: dock().trace_vertex({"vertex": 2, "index": 2}))
    seen["vertex"] = traced("Vertex", first)


def test():
    first, second = plan["events"]
    wait_for(lambda: context.IsCaptureLoaded() and "shaderprobe" in sys.modules and dock())
    main = int(run("xdotool", "search", "--onlyvisible", "--name", r"\.rdc - RenderDoc"))
    seen["main_window"] = main
    on_ui(dock().show)
    report(lambda now: now["capture"])
    seen["opening"] = pick_with_no_draw_chosen((5, 5))
    seen["picked"] = select(first, (3, 1))
    on_ui(lambda: context.SetEventID([], second, second))
    seen["next_event"] = traced("pixel 3,1", second)
    panel = seen["picked"]["window"]
    seen["small"] = resize(main, panel, 1500, 700)
    seen["large"] = resize(main, panel, 1920, 1080)
    use_the_panel(panel)

    on_ui(context.CloseCapture)
    on_ui(lambda: context.LoadCapture(plan["second"], rd.ReplayOptions(), plan["second"], False,
                                      True))
    report(lambda now: now["capture"] == plan["second"])
    seen["second"] = select(plan["second_event"], (7, 7))
    on_ui(dock().close)
    on_ui(lambda: None)
    on_ui(dock().show)
    seen["reopened"] = select(plan["second_event"], (1, 1))

    with open(plan["output"], "w") as file:
        json.dump(seen, file)
    # File > Exit, once this script has ended.
    subprocess.Popen(["xdotool", "sleep", "1", "mousemove", "18", "12", "click", "1", "sleep", "1",
                      "key", "x"])


try:
    test()
except BaseException:
    os.write(2, traceback.format_exc().encode())
    os._exit(1)
