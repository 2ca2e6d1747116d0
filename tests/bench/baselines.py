"""What the benchmarks compare shaderprobe with. Each command prints two numbers.

  debug-pixel CAPTURE EVENT X Y   seconds and steps of RenderDoc's debugger, run to its end
  resources COMMAND...            seconds and peak KiB of a command
"""

import os
import subprocess
import sys
import time


def debug_pixel(path, event, x, y):
    import renderdoc as rd
    # RenderDoc deletes its log at exit, which must not hit the null device itself.
    rd.SetDebugLogFile("/proc/self/fd/%d" % os.open(os.devnull, os.O_WRONLY))
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])
    capture = rd.OpenCaptureFile()
    capture.OpenFile(path, "", None)
    _, controller = capture.OpenCapture(rd.ReplayOptions(), None)
    controller.SetFrameEvent(int(event), True)
    start = time.perf_counter()
    anything = rd.ReplayController.NoPreference
    trace = controller.DebugPixel(int(x), int(y), anything, anything)
    steps = 0
    while True:
        states = controller.ContinueDebug(trace.debugger)
        if not states:
            break
        steps += len(states)
    print(time.perf_counter() - start, steps, flush=True)
    os._exit(0)


def resources(*command):
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    print(time.perf_counter() - start, usage.ru_maxrss)
    sys.exit(1 if status else 0)


{"debug-pixel": debug_pixel, "resources": resources}[sys.argv[1]](*sys.argv[2:])
