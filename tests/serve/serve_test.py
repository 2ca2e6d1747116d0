import json
import os
import re
import shutil
import signal
import unittest
from pathlib import Path

from serving import SCENE, SKY, TERRAIN, TONE_MAP, SceneTest, command, workers_of

PIXEL = {"capture": "frame.rdc", "event": TONE_MAP, "pixel": [3, 4]}
RED = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1, 0, 0, 1); }\n"


class Protocol(SceneTest):
    def test_a_result_is_what_json_prints(self):
        printed = command("trace", "frame.rdc", "--event", TONE_MAP, "--pixel", "3,4", "--json")
        result = self.start("serve").result("trace", **PIXEL)
        self.assertEqual(result, json.loads(printed.stdout))
        self.assertEqual(result["invocations"][0]["pixel"], [3, 4])

    def test_a_bad_request_costs_only_itself(self):
        client = self.start("serve")
        client.result("events", capture="frame.rdc")
        workers = workers_of(client.process.pid)
        for line, code in [(b"{", -32700), (b"\xff\xfe", -32700), (b"[]", -32600),
                           (b'{"id": 1, "method": "events"}', -32600),
                           (b'{"jsonrpc": "2.0", "id": 1, "method": "ui"}', -32601),
                           (b'{"jsonrpc": "2.0", "id": 1, "method": "info", "params": []}',
                            -32602)]:
            client.write(line)
            self.assertEqual(client.answer()["error"]["code"], code, line)
        for change in [{"pixle": 1}, {"pixel": [1]}, {"event": -1}, {"marked": "yes"}]:
            self.assertEqual(client.error("trace", **{**PIXEL, **change})["code"], -32602, change)
        for change in [{"event": 1}, {"pixel": [500, 0]}, {"capture": "none.rdc"}]:
            error = client.error("trace", **{**PIXEL, **change})
            self.assertEqual((error["code"], error["data"]["name"]), (1000, "bad-input"))
        Path("bad.frag").write_text(RED.replace("vec4(", "vec5("))
        error = client.error("trace", **PIXEL, replace="fragment=bad.frag")
        self.assertEqual(error["data"]["name"], "does-not-compile")
        self.assertEqual(error["data"]["diagnostics"][0]["line"], 3)
        self.assertEqual(len(client.result("trace", **PIXEL)["invocations"]), 1)
        self.assertEqual(workers_of(client.process.pid), workers)

    def test_a_dead_worker_costs_one_request(self):
        client = self.start("serve")
        before = client.result("trace", **PIXEL)
        os.kill(workers_of(client.process.pid)[0], signal.SIGKILL)
        self.assertEqual(client.error("trace", **PIXEL)["data"]["name"], "worker-died")
        self.assertEqual(client.result("trace", **PIXEL), before)

    def test_progress_and_cancelling(self):
        client = self.start("serve")
        running = client.send("profile", capture="frame.rdc", event=SKY, repeats=100000,
                              progress=True)
        waiting = client.send("check", capture="frame.rdc")
        while "with probes" not in (note := client.read())["params"]["message"]:
            self.assertEqual(note["params"]["id"], running)
        client.notify("cancel", id=waiting)
        client.notify("cancel", id=running)
        for sent in (running, waiting):
            answer = client.answer()
            self.assertEqual((answer["id"], answer["error"]["data"]["name"]), (sent, "cancelled"))
        self.assertEqual(len(client.result("trace", **PIXEL)["invocations"]), 1)

    def test_the_latest_captures_stay_open(self):
        client = self.start("serve", "--max-open", "2")
        shutil.copy("frame.rdc", "third.rdc")
        for name in ["frame.rdc", "stripped.rdc", "frame.rdc", "third.rdc"]:
            client.result("events", capture=name)
        self.assertEqual(len(workers_of(client.process.pid)), 2)
        self.assertFalse(client.result("close", capture="stripped.rdc")["closed"])
        self.assertTrue(client.result("close", capture="frame.rdc")["closed"])
        self.assertEqual(len(workers_of(client.process.pid)), 1)

    def test_a_capture_that_is_written_again_is_opened_again(self):
        client = self.start("serve")
        for name, origin in [("frame.rdc", False), ("stripped.rdc", True)]:
            shutil.copy(name, "changing.rdc")
            source = client.result("source", capture="changing.rdc", event=SKY)
            self.assertEqual(source["origin"] == "decompiled", origin)

    def test_a_replacement_by_name_lasts_one_request(self):
        client = self.start("serve")
        ranking = client.result("profile", capture="stripped.rdc", clock="none")
        name = next(shader["name"] for shader in ranking["shaders"]
                    if shader["stage"] == "fragment" and shader["events"] == [TONE_MAP])
        pixel = {**PIXEL, "capture": "stripped.rdc"}
        before = client.result("trace", **pixel)
        Path("red.frag").write_text(RED)
        edited = client.result("trace", **pixel, replace=f"{name}=red.frag")
        self.assertEqual(edited["invocations"][0]["outputs"][0]["value"], [1, 0, 0, 1])
        self.assertEqual(client.result("trace", **pixel), before)

    def test_a_command_in_a_child(self):
        client = self.start("serve")
        self.assertTrue(client.result("info")["devices"])
        self.assertEqual(client.error("merge", output="merged", shards=["none"])["code"], 1000)


class Narrowing(SceneTest):
    def numbered_lines(self, *options):
        run = command("trace", "frame.rdc", "--event", SKY, "--pixel", "35,7", *options)
        self.assertEqual(run.returncode, 0, run.stderr)
        return [int(number) for number in re.findall(r"^ *(?:\S+:)?(\d+)\. ", run.stdout, re.M)]

    def line_of(self, text):
        lines = (SCENE / "sky.frag").read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def test_a_trace_narrows_to_lines_a_function_or_a_variable(self):
        first, last = self.line_of("vec3 atmosphere("), self.line_of("return gradient")
        self.assertEqual(self.numbered_lines("--lines", f"{first + 1}-{first + 2}"),
                         [first + 1, first + 2])
        self.assertEqual([n for n in self.numbered_lines("--function", "atmosphere") if n != first],
                         list(range(first + 1, last + 1)))
        self.assertEqual(self.numbered_lines("--var", "glow"), [self.line_of("float glow"), last])
        missing = command("trace", "frame.rdc", "--event", SKY, "--pixel", "35,7", "--var", "gloww")
        self.assertEqual(missing.returncode, 2)

    def test_source_is_the_text_that_was_compiled(self):
        run = command("source", "frame.rdc", "--event", TERRAIN, "--stage", "vertex",
                      "-o", "t.vert")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual(Path("t.vert").read_text(), (SCENE / "terrain.vert").read_text())

    def test_state_has_the_names_of_the_decompiled_source(self):
        client = self.start("serve")
        text = client.result("source", capture="stripped.rdc", event=TERRAIN)["files"][0]["text"]
        shader = client.result("state", capture="stripped.rdc", event=TERRAIN)["shaders"][-1]
        self.assertTrue(shader["resources"] and shader["constants"])
        for resource in shader["resources"]:
            self.assertRegex(text, rf"binding = {resource['binding']}\b.* {resource['name']};")
        for block in shader["constants"]:
            self.assertIn(f"}} {block['name']};", text)
            for member in block["values"]:
                self.assertIn(f" {member};", text)


unittest.main()
