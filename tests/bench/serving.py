"""Measures `serve` on a capture. Prints two numbers.

  second-pixel PROGRAM CAPTURE EVENT    seconds for a pixel in a new process, and in the server
  memory PROGRAM CAPTURE EVENT          resident KiB after 200 mixed requests, and after 1,200
"""

import random
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(sys.argv[2]).parents[1] / "lib/python3/dist-packages"))
import shaderprobe  # noqa: E402


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def second_pixel(program, path, event):
    alone, served = [], []
    with shaderprobe.open(path) as frame:
        frame.trace(event, pixel=(30, 30))
        for x in range(31, 36):
            command = [program, "trace", path, f"--event={event}", f"--pixel={x},30", "--json"]
            alone.append(seconds_of(
                lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)))
            served.append(seconds_of(lambda: frame.trace(event, pixel=(x, 30))))
    return statistics.median(alone), statistics.median(served)


def resident_below(process):
    """Of all its descendants, in KiB."""
    total = 0
    for task in (process / "task").iterdir():
        for pid in (task / "children").read_text().split():
            child = Path("/proc") / pid
            total += int((child / "status").read_text().split("VmRSS:")[1].split()[0])
            total += resident_below(child)
    return total


def memory(program, path, event):
    choose = random.Random(1)
    with shaderprobe.open(path) as frame:
        requests = [
            lambda pixel: frame.trace(event, pixel=pixel),
            lambda pixel: frame.trace(event, pixel=pixel, when=f"color.r > {choose.random()}"),
            lambda pixel: frame.trace(event, pixel=(9999, 0)),
            lambda pixel: frame.profile(event, pixel=pixel, repeats=1),
            lambda pixel: frame.heatmap(event, metric="instructions"),
            lambda pixel: frame.watch(event, var="color"),
            lambda pixel: frame.check(),
            lambda pixel: frame.state(event),
            lambda pixel: frame.picture(event),
            lambda pixel: frame.source(event),
        ]
        sizes = []
        for count in (200, 1000):
            for _ in range(count):
                request = choose.choice(requests)
                try:
                    request((choose.randrange(64), choose.randrange(64)))
                except shaderprobe.Error:
                    if request is not requests[2]:
                        raise
            sizes.append(resident_below(Path("/proc/self")))
    return sizes


warnings.simplefilter("ignore", shaderprobe.ResultWarning)
measure = {"second-pixel": second_pixel, "memory": memory}[sys.argv[1]]
print(*measure(sys.argv[2], sys.argv[3], int(sys.argv[4])))
