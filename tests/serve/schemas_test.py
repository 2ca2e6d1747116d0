"""Real requests and results against the schemas, closed so that no field goes undescribed."""

import json
import subprocess
import unittest
from pathlib import Path

import jsonschema

from serving import (BUILD, HEIGHT_MAP, SCENE, SKY, TERRAIN, TONE_MAP, WATER, SceneTest, command)

SAMPLE = str(BUILD / "bin/shaderprobe-sample")
LIVE = {"frame": 0, "program": [SAMPLE, "--size", "32x18", "--png", "live.png"]}
FRAME = {"capture": "frame.rdc"}
NAN = {**FRAME, "replace": "fragment=water.frag"}
REQUESTS = [
    ("info", {}),
    ("capture", {"output": "made.rdc", "program": LIVE["program"]}),
    ("breadcrumbs", {"program": LIVE["program"]}),
    ("events", FRAME),
    ("events", LIVE),
    ("state", {**FRAME, "event": TERRAIN, "elements": 1}),
    ("state", {**FRAME, "event": HEIGHT_MAP}),
    ("source", {**FRAME, "event": SKY}),
    ("trace", {**FRAME, "event": TERRAIN, "pixel": [15, 36], "vertex": 3}),
    ("trace", {"capture": "stripped.rdc", "event": HEIGHT_MAP, "thread": [1, 2, 0]}),
    ("trace", {**FRAME, "event": TONE_MAP, "pixel": [[1, 1], [50, 50]], "diff": True}),
    ("trace", {**FRAME, "event": TONE_MAP, "pixel": [1, 1], "lines": [20, 25]}),
    ("profile", FRAME),
    ("profile", {**NAN, "event": WATER, "repeats": 1}),
    ("heatmap", {**FRAME, "event": [TERRAIN, SKY], "tile": [2, 2], "output": "h.npy"}),
    ("heatmap", {**LIVE, "metric": "instructions", "output": "h.png"}),
    ("picture", {**NAN, "event": WATER, "output": "p.png"}),
    ("history", {**FRAME, "pixel": [15, 36], "resource": "Radiance"}),
    ("why", {**FRAME, "pixel": [15, 36]}),
    ("why", {**FRAME, "event": WATER}),
    ("diff", {**FRAME, "other": "stripped.rdc"}),
    ("diff", {**FRAME, "other": "frame.rdc", "pixel": [15, 36]}),
    ("watch", {**NAN, "event": WATER, "var": "depth", "line": 63, "output": "w.png"}),
    ("printf", {**FRAME, "at": "tonemap.frag:23", "var": "radiance", "rect": [0, 0, 2, 2]}),
    ("check", {**NAN, "event": WATER}),
    ("batch", {"paths": ["frame.rdc"], "output": "run", "no_timing": True}),
    ("merge", {"shards": ["run"], "output": "merged"}),
    ("instrument", {"module": "sky.spv", "mode": "trace", "output": "probed.spv"}),
]


class Schemas(SceneTest):
    def test_every_command(self):
        water = (SCENE / "water.frag").read_text()
        Path("water.frag").write_text(water.replace("max(view.seaLevel", "sqrt(-2 + view.seaLevel")
                                      .replace("position.xz), 0.0)", "position.xz))"))
        subprocess.run(["glslangValidator", "-V", "--quiet", SCENE / "sky.frag", "-o", "sky.spv"],
                       check=True)
        schemas = json.loads(command("schema", "--closed").stdout)["commands"]
        self.assertEqual(set(schemas), {method for method, _ in REQUESTS})
        client = self.start("serve")
        for method, params in REQUESTS:
            with self.subTest(method=method, params=params):
                jsonschema.validate(params, schemas[method]["params"])
                result = client.result(method, **params)
                jsonschema.Draft202012Validator.check_schema(schemas[method]["result"])
                validator = jsonschema.Draft202012Validator(schemas[method]["result"])
                self.assertEqual({error.message[:200] for error in validator.iter_errors(result)},
                                 set())
                self.assertFalse(validator.is_valid({**result, "format": "one"}))

    def test_the_installed_file_is_the_open_form(self):
        installed = json.loads((BUILD / "share/schemas.json").read_text())
        self.assertEqual(installed, json.loads(command("schema").stdout))
        params = jsonschema.Draft202012Validator(installed["commands"]["trace"]["params"])
        self.assertFalse(params.is_valid({**FRAME, "pixel": [1]}))


unittest.main()
