#!/usr/bin/python3
"""Compares shaderprobe's traces with RenderDoc's own debugger; see docs/agreement.md.

Exit status: 0 all values agree; 1 some differ, or none could be compared; 2 shaderprobe failed.
"""

import argparse
import array
import ast
import collections
import dataclasses
import json
import math
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator, Optional

HERE = Path(__file__).resolve().parent
Json = dict[str, Any]


class Failure(Exception):
    """A shaderprobe command failed."""


@dataclasses.dataclass
class Tally:
    invocations: int = 0
    debugger_failed: int = 0
    values: int = 0
    agreeing: int = 0
    identical: int = 0
    outputs: int = 0
    outputs_agreeing: int = 0
    unpaired: int = 0

    def __str__(self) -> str:
        return (f"{self.invocations} invocations, {self.values} values compared, "
                f"{self.agreeing} agree ({self.identical} identical); {self.outputs_agreeing} of "
                f"{self.outputs} outputs agree; {self.unpaired} values unpaired; "
                f"debugger does not work on {self.debugger_failed} more")


def run(command: list[str], timeout: Optional[float] = None) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, capture_output=True, text=True, errors="replace",
                          timeout=timeout)


def covered_cells(path: Path) -> list[tuple[int, int]]:
    """The x and y of each cell of a heatmap that ran the fewest times, but did run."""
    data = path.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    width = ast.literal_eval(data[10:start].decode())["shape"][1]
    counts = array.array("d", data[start:])
    fewest = min((count for count in counts if count > 0), default=None)
    return [(at % width, at // width) for at, count in enumerate(counts) if count == fewest]


def flatten(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for part in value for number in flatten(part)]
    return [float(value) if value in ("nan", "inf", "-inf") else value]


def keyed_values(invocation: Json) -> Iterator[tuple[str, list[Any]]]:
    """Our values in order of execution, under the keys that debug_in_renderdoc.py uses."""
    for step in invocation["steps"]:
        if "value" not in step or step.get("argument"):
            continue
        if step["kind"] == "value":
            yield step["name"], flatten(step["value"])
        elif step["kind"] == "result":
            yield step["name"] + "()", flatten(step["value"])
        elif step["kind"] == "read" and "operand" in step:
            yield "image read", flatten(step["value"])
    for output in invocation["outputs"]:
        yield f"output {output.get('built_in', output.get('location'))}", flatten(output["value"])


def difference(ours: Any, theirs: Any, form: str) -> float:
    """0 if identical, else relative to the larger of 1 and the numbers. `form` is as in struct."""
    if form not in "efd":
        return 0 if (int(ours) - int(theirs)) % 256 ** struct.calcsize(form) == 0 else math.inf
    ours, = struct.unpack(form, struct.pack(form, ours))
    if ours == theirs or (math.isnan(ours) and math.isnan(theirs)):
        return 0
    if not (math.isfinite(ours) and math.isfinite(theirs)):
        return math.inf
    return float(abs(ours - theirs) / max(1, abs(ours), abs(theirs)))


class Comparison:
    """Of one capture."""

    def __init__(self, capture: Path, options: argparse.Namespace) -> None:
        self.capture = str(capture)
        self.options = options
        self.tally = Tally()

    def compare_all(self) -> None:
        for event in self._shaderprobe("events")["events"]:
            if event["kind"] not in ("draw", "dispatch"):
                continue
            number = event["id"]
            stages = {shader["stage"]
                      for shader in self._shaderprobe("state", "--event", number)["shaders"]}
            chance = random.Random(number)
            if "vertex" in stages and event["vertices"] and event["instances"]:
                for vertex in self._some(chance, range(event["vertices"])):
                    self._vertex(number, vertex, chance.randrange(event["instances"]))
            if stages & {"fragment", "compute"}:
                for x, y in self._some(chance, self._cells(number)):
                    self._cell(number, "compute" if "compute" in stages else "fragment", x, y)

    def _some(self, chance: random.Random, choices: Any) -> list[Any]:
        return chance.sample(choices, min(self.options.samples, len(choices)))

    def _shaderprobe(self, command: str, *arguments: object) -> Json:
        """Empty if no invocation matched."""
        words = [command, self.capture, *map(str, arguments)]
        done = run([self.options.shaderprobe, *words, "--json"])
        if done.returncode not in (0, 1):
            raise Failure(f"{' '.join(words)}: {done.stderr.strip()}")
        return dict(json.loads(done.stdout)) if done.returncode == 0 else {}

    def _cells(self, event: int) -> list[tuple[int, int]]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "invocations.npy"
            ran = self._shaderprobe("heatmap", "--event", event, "--metric", "invocations",
                                    "-o", path)
            return covered_cells(path) if ran else []

    def _trace(self, event: int, *selector: object) -> list[Json]:
        return list(self._shaderprobe("trace", "--event", event, *selector).get("invocations", []))

    def _debug(self, label: str, *arguments: object) -> Optional[Json]:
        command = [sys.executable, str(HERE / "debug_in_renderdoc.py"), self.capture,
                   *map(str, arguments)]
        try:
            done = run(command, self.options.timeout)
            if done.returncode == 0:
                return dict(json.loads(done.stdout.splitlines()[-1]))
            reason = (f"signal {-done.returncode}" if done.returncode < 0
                      else done.stderr.strip().rpartition("\n")[2])
        except subprocess.TimeoutExpired:
            reason = "timed out"
        print(f"  {label}: debugger does not work ({reason})")
        self.tally.debugger_failed += 1
        return None

    def _vertex(self, event: int, vertex: int, instance: int) -> None:
        theirs = self._debug(f"event {event} vertex {vertex}", event, "vertex", vertex, instance)
        if theirs is None:
            return
        selector = ["--vertex", str(theirs["vertex"]), "--instance", str(theirs["instance"])]
        label = f"--event {event} {' '.join(selector)}"
        ours = self._trace(event, *selector)
        if not ours:
            raise Failure(f"{label}: no invocation was traced")
        self._compare(label, ours[0], theirs)

    def _cell(self, event: int, stage: str, x: int, y: int) -> None:
        selector = ["--pixel", f"{x},{y}"] if stage == "fragment" else ["--thread", f"{x},{y},0"]
        label = f"--event {event} {' '.join(selector)}"
        ours = self._trace(event, *selector)
        if not ours:
            raise Failure(f"{label}: in the heatmap, but no invocation was traced")
        # Where fragments overlap, only the primitive tells them apart, and instances share that.
        primitives = [invocation.get("primitive") for invocation in ours]
        if len(ours) > 1 and primitives.count(primitives[-1]) > 1:
            print(f"  {label}: left out, as several instances cover it")
            return
        primitive = ["--primitive", primitives[-1]] if len(ours) > 1 else []
        theirs = self._debug(label, event, stage, x, y, *primitive)
        if theirs is not None:
            self._compare(label, ours[-1], theirs)

    def _compare(self, label: str, invocation: Json, debugged: Json) -> None:
        tally = self.tally
        tally.invocations += 1
        our_values = list(keyed_values(invocation))
        our_counts = collections.Counter(key for key, _ in our_values)
        their_values = collections.defaultdict(list)
        for key, numbers in debugged["values"]:
            their_values[key].append(numbers)

        seen: collections.Counter[str] = collections.Counter()
        unpaired: collections.Counter[str] = collections.Counter()
        differing = []
        for key, ours in our_values:
            seen[key] += 1
            # The nth write is the same write on both sides only if both count as many.
            candidates = their_values[key]
            theirs = candidates[seen[key] - 1] if len(candidates) == our_counts[key] else []
            # A component that looks unset may be a wrong one, so the value proves nothing.
            if not theirs or len(ours) != len(theirs) or None in theirs:
                unpaired[key] += 1
                continue
            errors = [difference(number, *other) for number, other in zip(ours, theirs)]
            agrees = max(errors) <= self.options.tolerance
            is_output = key.startswith("output ")
            tally.values += 1
            tally.agreeing += agrees
            tally.identical += max(errors) == 0
            tally.outputs += is_output
            tally.outputs_agreeing += is_output and agrees
            if not agrees:
                shown = ", ".join(f"{number:.9g}" for number, _ in theirs)
                differing.append(f"{key} #{seen[key]}: ours {ours}, RenderDoc's [{shown}]")
        tally.unpaired += unpaired.total()

        if differing:
            print(f"  {label}: {len(differing)} values differ")
            for at, line in enumerate(differing):
                if at == 0 or self.options.verbose or line.startswith("output "):
                    print("    " + line)
            if debugged.get("pixel"):
                print(f"    plain replay's pixel: {debugged['pixel']}; our output: "
                      f"{[output['value'] for output in invocation['outputs']]}")
        if unpaired and self.options.verbose:
            print(f"  {label}: unpaired (ours/RenderDoc's): " + ", ".join(
                f"{key} {our_counts[key]}/{len(their_values[key])}" for key in unpaired))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="+", type=Path, metavar="CAPTURE")
    parser.add_argument("--shaderprobe", default=str(HERE.parent / "build/bin/shaderprobe"))
    parser.add_argument("--samples", type=int, default=3,
                        help="invocations of each stage of each event (%(default)s)")
    parser.add_argument("--tolerance", type=float, default=1e-4,
                        help="for floats: absolute up to 1, relative above (%(default)s)")
    parser.add_argument("--timeout", type=float, default=60,
                        help="seconds that the debugger has for an invocation (%(default)s)")
    parser.add_argument("-v", "--verbose", action="store_true",
                        help="list every differing and unpaired value")
    options = parser.parse_args()

    status = 0
    for capture in options.captures:
        print(f"{capture.name}:", flush=True)
        comparison = Comparison(capture, options)
        try:
            comparison.compare_all()
        except (Failure, OSError) as error:
            print(f"{parser.prog}: {error}", file=sys.stderr)
            status = 2
            continue
        print(f"{capture.name}: {comparison.tally}", flush=True)
        if not 0 < comparison.tally.values == comparison.tally.agreeing:
            status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main())
