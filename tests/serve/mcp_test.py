import base64
import json
import re
import struct
import unittest

import jsonschema

from serving import HEIGHT, SKY, TONE_MAP, SceneTest, command

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {}}


class Mcp(SceneTest):
    def call(self, client, name, **arguments):
        return client.result("tools/call", name=name, arguments=arguments, _meta=META)

    def test_both_ways_to_start(self):
        client = self.start("mcp")
        found = client.result("server/discover", _meta=META)
        self.assertIn("2026-07-28", found["supportedVersions"])
        future = {**META, "io.modelcontextprotocol/protocolVersion": "2999-01-01"}
        self.assertEqual(client.error("tools/list", _meta=future)["code"], -32022)
        older = client.result("initialize", protocolVersion="2025-06-18", capabilities={})
        self.assertEqual(older["protocolVersion"], "2025-06-18")
        client.notify("notifications/initialized")
        self.assertEqual(client.result("ping"), {})

    def test_tools_have_schemas_and_start_no_program(self):
        client = self.start("mcp")
        tools = {tool["name"]: tool for tool in client.result("tools/list", _meta=META)["tools"]}
        self.assertLessEqual({"events", "trace", "picture", "check", "source"}, set(tools))
        self.assertNotIn("capture", tools)
        for tool in tools.values():
            jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        refused = self.call(client, "events", frame=0, program=["touch", "started"])
        self.assertTrue(refused["isError"])
        self.assertIn("--allow-programs", refused["content"][0]["text"])
        self.assertEqual(client.error("tools/call", name="capture", _meta=META)["code"], -32602)

    def test_a_picture_is_an_image(self):
        content = self.call(self.start("mcp"), "picture", capture="frame.rdc", event=TONE_MAP)
        image = next(each for each in content["content"] if each["type"] == "image")
        png = base64.b64decode(image["data"], validate=True)
        self.assertEqual((png[1:4], struct.unpack(">I", png[20:24])[0]), (b"PNG", HEIGHT))

    def test_a_long_answer_is_cut_and_goes_on(self):
        client = self.start("mcp")
        pixel = {"capture": "frame.rdc", "event": SKY, "pixel": [35, 7]}
        whole = command("trace", "frame.rdc", "--event", SKY, "--pixel", "35,7").stdout
        text = self.call(client, "trace", **pixel)["content"][0]["text"]
        self.assertLess(len(text), 6500)
        self.assertIn("Fidelity:", text)
        offset = int(re.search(r"`offset` (\d+)", text)[1])
        rest = self.call(client, "trace", **pixel, offset=offset, max_characters=10 ** 8)
        self.assertEqual(text[:offset] + rest["content"][0]["text"], whole)

    def test_a_failure_is_a_result_and_json_can_be_asked_for(self):
        client = self.start("mcp")
        failed = self.call(client, "state", capture="frame.rdc", event=1)
        self.assertTrue(failed["isError"])
        self.assertIn("the first draw or dispatch is 10", failed["content"][0]["text"])
        listed = self.call(client, "events", capture="frame.rdc", json=True)
        self.assertEqual(json.loads(listed["content"][0]["text"])["kind"], "events")


unittest.main()
