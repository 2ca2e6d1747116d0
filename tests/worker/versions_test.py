"""The worker on the API of RenderDoc 1.33 and later. The other suites run it on the real 1.24."""

import json
import os
import pathlib
import sys
import tempfile
import unittest
from unittest import mock

import stand_in as rd
from stand_in import ActionFlags, ShaderStage, block, declaration, descriptor

sys.modules["renderdoc"] = rd
sys.modules["bridge"] = mock.Mock()
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "replay" / "worker"))
import adapter  # noqa: E402

FRAGMENT, COMPUTE = ShaderStage.Fragment, ShaderStage.Compute


class WorkerTest(unittest.TestCase):
    API = "Vulkan"

    def setUp(self):
        self.capture = rd.capture = rd.Capture(self.API)
        rd.calls.clear()
        rd.log_file = ""
        rd.feedback.data.basic.b = True
        self.bulk = tempfile.TemporaryFile(buffering=0)
        self.addCleanup(self.bulk.close)

    def open(self):
        replay = adapter.Replay(self.bulk.fileno(), "no layer")
        self.assertEqual(replay.open_file("test.rdc"), self.API)
        with mock.patch.object(replay, "load_layer"):
            self.events = replay.open_replay()
        return replay

    def state(self, dispatch=False):
        return json.loads(json.dumps(self.open().state(dispatch)))

    def resources(self, dispatch=False):
        return [(each["name"], each["set"], each["binding"],
                 [view and view["name"] for view in each["bound"]])
                for each in self.state(dispatch)["shaders"][0]["resources"]]

    def constants(self):
        return self.state()["shaders"][0]["constants"]

    def written(self):
        return os.pread(self.bulk.fileno(), 1000, 0)


class Start(WorkerTest):
    def test_the_module_starts_the_replay_without_gpus_or_feedback(self):
        self.open()
        self.assertEqual(rd.calls, [("InitialiseReplay", False)])
        self.assertFalse(rd.feedback.data.basic.b)

    def test_qrenderdoc_has_started_it_and_is_waited_for(self):
        with mock.patch.object(sys, "builtin_module_names", ("qrenderdoc", "renderdoc")):
            self.open()
        self.assertEqual(rd.calls, [("GetAvailableGPUs",)])
        self.assertFalse(rd.feedback.data.basic.b)

    def test_the_log_is_not_left_behind(self):
        with tempfile.TemporaryDirectory() as folder:
            rd.log_file = os.path.join(folder, "RenderDoc.log")
            pathlib.Path(rd.log_file).touch()
            self.open()
            self.assertEqual(os.listdir(folder), [])

    def test_a_failure_has_its_name_and_says_if_the_file_is_at_fault(self):
        replay = self.open()
        for code, kind in ((rd.ResultCode.DeviceLost, "DeviceLost"),
                           (rd.ResultCode.FileCorrupted, "input:FileCorrupted")):
            self.capture.status = code
            with self.assertRaises(adapter.Failure) as caught:
                replay.replay(1)
            self.assertEqual(caught.exception.kind, kind)


class Vulkan(WorkerTest):
    def test_events_with_meshes_and_rays(self):
        color = self.capture.texture("color")
        self.capture.actions = [
            rd.action(1, ActionFlags.PushMarker, [
                rd.action(2, ActionFlags.Drawcall | ActionFlags.Indexed, outputs=[color]),
                rd.action(3, ActionFlags.MeshDispatch, groups=(2, 3, 4))]),
            rd.action(4, ActionFlags.DispatchRay, groups=(8, 8, 1)),
            rd.action(5, ActionFlags.BuildAccStruct)]
        self.open()
        self.assertEqual([(each["kind"], each["parent"], each.get("groups"), "mesh" in each)
                          for each in self.events],
                         [("marker", 0, None, False), ("draw", 1, None, False),
                          ("draw", 1, [2, 3, 4], True), ("trace-rays", 0, [8, 8, 1], False),
                          ("other", 0, None, False)])
        self.assertEqual((self.events[1]["target"], self.events[1]["indexed"]), ("color", True))

    def test_mesh_stages_of_shader_objects(self):
        for stage in (FRAGMENT, ShaderStage.Mesh, ShaderStage.Task, COMPUTE):
            self.capture.shader(stage)
        state = self.state()
        self.assertEqual(state["pipeline"], "")
        self.assertEqual([each["stage"] for each in state["shaders"]], ["task", "mesh", "fragment"])

    def test_targets_are_images_and_not_views(self):
        color = self.capture.texture("color", layers=3)
        self.capture.colors = [descriptor(), descriptor(color, mip=1, layer=1)]
        self.capture.depth = descriptor(self.capture.texture("depth"))
        state = self.state()
        self.assertEqual(state["targets"], [dict(name="color", id=1, format="R8_UNORM", width=2,
                                                 height=2, mip=1, layer=1, samples=1, location=1)])
        self.assertEqual(state["depth_target"]["name"], "depth")
        self.assertEqual(state["depth"], {"test": True, "write": False, "compare": "Less"})
        self.assertEqual(self.open().target(None, 1)["name"], "color")
        self.assertEqual(list(self.written()), [20, 20, 21, 21])

    def test_resources_go_by_their_index_in_the_shader(self):
        capture = self.capture
        store = capture.store([(3, descriptor(capture.texture("albedo"))),
                               (5, descriptor(capture.buffer("lights")))])
        capture.shader(FRAGMENT, read=[declaration("unbound", 0, 1), declaration("map", 2, 3)],
                       written=[declaration("list", 2, 5)])
        capture.access(FRAGMENT, "read", 1, store, 0)
        capture.access(FRAGMENT, "written", 0, store, 1)
        self.assertEqual(self.resources(), [("unbound", 0, 1, []), ("map", 2, 3, ["albedo"]),
                                            ("list", 2, 5, ["lights"])])

    def test_arrays_are_read_from_their_set(self):
        capture = self.capture
        a, b, c = (descriptor(capture.texture(name)) for name in "abc")
        capture.bind_set("graphics", rd.NULL)
        # Inline uniform data comes first, and the layout may have more than the shader declares.
        capture.bind_set("graphics", capture.store(
            [(0, c), (2, a), (2, b), (2, c), (4, b), (4, descriptor()), (4, a)], first=16))
        capture.shader(FRAGMENT, read=[declaration("two", 1, 2, 2), declaration("absent", 1, 3, 2),
                                       declaration("all", 1, 4, rd.UNBOUNDED),
                                       declaration("in a buffer", 0, 0, 2),
                                       declaration("no set", 2, 0, 2)])
        self.assertEqual(self.resources(),
                         [("two", 1, 2, ["a", "b"]), ("absent", 1, 3, []),
                          ("all", 1, 4, ["b", None, "a"]), ("in a buffer", 0, 0, []),
                          ("no set", 2, 0, [])])

    def test_a_large_set_is_not_read_for_a_small_array(self):
        capture = self.capture
        small = descriptor(capture.texture("small"))
        capture.bind_set("graphics", capture.store([(0, descriptor())] * 10**6 + [(1, small)] * 2))
        capture.shader(FRAGMENT, read=[declaration("two", 0, 1, 2)])
        self.assertEqual(self.resources(), [("two", 0, 1, ["small", "small"])])
        self.assertLess(sum(call[1] for call in rd.calls if call[0] == "descriptors"), 50)

    def test_outputs_take_in_arrays_of_storage_images(self):
        capture = self.capture
        images = [(0, descriptor(capture.texture(name), mip=mip))
                  for mip, name in enumerate(("fine", "coarse"))]
        store = capture.store(images + [(1, descriptor(capture.buffer("sums")))])
        capture.bind_set("compute", store)
        capture.shader(COMPUTE, written=[declaration("mips", 0, 0, 2), declaration("sums", 0, 1)])
        capture.access(COMPUTE, "written", 1, store, 2)
        self.assertEqual([(each["name"], each["bytes"]) for each in self.open().outputs(True)],
                         [("fine", 16), ("coarse", 4), ("sums", 64)])

    def test_an_array_in_push_descriptors_is_listed_and_compared(self):
        capture = self.capture
        store = capture.store([(0, descriptor(capture.buffer(name))) for name in "ab"])
        capture.bind_set("compute", store, pushed=True)
        capture.shader(COMPUTE, written=[declaration("two", 0, 0, 2)])
        self.assertEqual(self.resources(True), [("two", 0, 0, ["a", "b"])])
        self.assertEqual([each["name"] for each in self.open().outputs(True)], ["a", "b"])

    def test_outputs_of_a_draw_and_of_the_frame(self):
        capture = self.capture
        capture.texture("only read")
        capture.colors = [descriptor(capture.texture("color", rd.TextureCategory.ColorTarget))]
        capture.buffer("storage", rd.BufferCategory.ReadWrite)
        replay = self.open()
        self.assertEqual([each["name"] for each in replay.outputs(False)], ["color"])
        self.assertEqual([(each["name"], each["bytes"]) for each in replay.outputs(None)],
                         [("color", 16), ("color", 4), ("storage", 64)])

    def test_outputs_take_in_buffers_with_an_address_on_request(self):
        self.capture.buffer("uniforms")
        self.capture.buffer("nodes", address=4096)
        replay = self.open()
        self.assertEqual(replay.outputs(True), [])
        self.assertEqual([each["name"] for each in replay.outputs(True, True)], ["nodes"])

    def test_each_kind_of_constant_block(self):
        capture = self.capture
        buffer = capture.buffer("uniforms")
        store = capture.store([(0, descriptor(buffer, offset=8, size=4)),
                               (1, descriptor(buffer, offset=16, size=8)), (1, descriptor())])
        capture.bind_set("graphics", store, dynamic=[(1, 32), (2, 48)])
        capture.shader(FRAGMENT, blocks=[block("one"), block("many", 0, 1, 2),
                                         block("pushed", buffered=False),
                                         block("fixed", buffered=False, specialisation=True)])
        capture.access(FRAGMENT, "block", 0, store, 0)
        commands = capture.store([(0, descriptor(capture.resource("commands"), size=128))])
        capture.access(FRAGMENT, "block", 2, commands, 0)
        self.assertEqual([(each["kind"], each.get("binding"), each["values"]["read"])
                          for each in self.constants()],
                         [("uniform", 0, [buffer.number, 8, 4]),
                          ("uniform", 1, [buffer.number, 48, 8]),
                          ("push", None, [0, 0, 0]), ("specialisation", None, [0, 0, 0])])

    def test_dynamic_offsets_count_from_the_first_descriptor(self):
        for inline in (0, 4, 64):
            with self.subTest(inline=inline):
                capture = self.capture = rd.capture = rd.Capture(self.API)
                uniforms = descriptor(capture.buffer("uniforms"), offset=1)
                store = capture.store([(0, uniforms)] + [(1, uniforms)] * 5, first=inline)
                capture.bind_set("graphics", store, [(at, 256 * (at + 1)) for at in range(6)])
                capture.shader(FRAGMENT, blocks=[block("one"), block("many", 0, 1, 5)])
                capture.access(FRAGMENT, "block", 0, store, inline)
                self.assertEqual([each["values"]["read"][1] for each in self.constants()],
                                 [257, 513])

    def test_replacing_a_shader_and_taking_it_back(self):
        old = self.capture.shader(FRAGMENT)
        replay = self.open()
        self.bulk.write(b"..new")
        replay.replace([{"stage": "fragment", "events": [1], "offset": 2, "size": 3}])
        new = self.capture.resources[-1]
        replay.replace([])
        self.assertEqual(new.name, "new")
        self.assertEqual(rd.calls[1:], [("ReplaceResource", old, new.resourceId),
                                        ("RemoveReplacement", old),
                                        ("FreeTargetResource", new.resourceId)])


class OpenGL(WorkerTest):
    API = "OpenGL"

    def test_bindings_come_from_the_descriptors(self):
        capture = self.capture
        store = capture.store([(2, descriptor(capture.buffer("uniforms"))),
                               (7, descriptor(capture.texture("albedo")))], first=300)
        capture.shader(FRAGMENT, read=[declaration("map")],
                       blocks=[block("Scene"), block("$Globals", buffered=False)])
        capture.access(FRAGMENT, "block", 0, store, 300)
        capture.access(FRAGMENT, "read", 0, store, 301)
        self.assertEqual(self.resources(), [("map", 0, 7, ["albedo"])])
        self.assertEqual([(each["kind"], each.get("binding"), each.get("buffer"))
                          for each in self.constants()],
                         [("uniform", 2, "uniforms"), ("loose", None, None)])

    def test_the_target_is_named_and_turned_over(self):
        self.capture.colors = [descriptor(self.capture.texture("color"), mip=1)]
        self.capture.actions = [rd.action(1, ActionFlags.Drawcall)]
        self.open().target(0, 0)
        self.assertEqual(self.events[0]["target"], "color")
        self.assertEqual(list(self.written()), [1, 1, 0, 0])


if __name__ == "__main__":
    unittest.main()
