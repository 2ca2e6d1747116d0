import os
import signal
import unittest
from pathlib import Path

import numpy
import shaderprobe

from serving import HEIGHT, SKY, TONE_MAP, WIDTH, SceneTest, children_of

COORDINATES = """#version 450
layout(location = 0) out vec4 color;
void main() {
  vec2 at = gl_FragCoord.xy;
  color = vec4(at.x < 10 ? 1 : 0, 0, 0, 1);
}
"""


class Package(SceneTest):
    def test_grids_are_arrays_by_row_and_column(self):
        Path("at.frag").write_text(COORDINATES)
        replace = {"fragment": Path("at.frag")}
        with shaderprobe.open("frame.rdc") as frame:
            watched = frame.watch(TONE_MAP, "at", replace=replace)
            picture = frame.picture(TONE_MAP, replace=replace)
            heat = frame.heatmap(TONE_MAP, metric="invocations")
        rows, columns = numpy.mgrid[:HEIGHT, :WIDTH]
        numpy.testing.assert_array_equal(watched, numpy.dstack([columns, rows]) + 0.5)
        numpy.testing.assert_array_equal(picture[..., 0], columns < 10)
        numpy.testing.assert_array_equal(heat, numpy.ones((HEIGHT, WIDTH)))
        self.assertIs(watched.result["fidelity"]["identical"], True)

    def test_statuses_and_errors(self):
        with shaderprobe.open("frame.rdc") as frame:
            pixel = numpy.array([3, 4])
            self.assertEqual(frame.trace(event=TONE_MAP, pixel=pixel).status, 0)
            self.assertEqual(frame.trace(event=SKY, when="nearness > 2").status, 1)
            with self.assertRaises(shaderprobe.Error) as raised:
                frame.state(1)
            self.assertEqual(raised.exception.name, "bad-input")
            self.assertIn("float fbm(", frame.source(SKY))
        with self.assertRaisesRegex(shaderprobe.Error, "none.rdc"):
            shaderprobe.open("none.rdc")

    def test_a_dead_server_is_started_again(self):
        with shaderprobe.open("frame.rdc") as frame:
            events = frame.events()
            server, = children_of(os.getpid())
            os.kill(server, signal.SIGKILL)
            os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
            self.assertEqual(frame.events(), events)
        self.assertEqual(children_of(os.getpid()), [])


unittest.main()
