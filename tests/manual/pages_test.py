"""Runs the commands of the README and of the task page as they are written, and follows links."""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
# The panel would wait for its user.
NO_WINDOW = """shaderprobe() {
  if [[ $1 == ui ]]; then set -- "$@" --screenshot panel.png; fi
  command shaderprobe "$@"
}
"""


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(unittest.TestCase):
    def run_blocks(self, page, prefix=()):
        """Returns what the page's commands print."""
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "captures").symlink_to(ROOT / "captures")
        environment = dict(os.environ, XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        printed = ""
        blocks = re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
        for language, block in blocks:
            for text in block.splitlines() if language == "sh" else [block]:
                command = (["bash", "-c", NO_WINDOW + text] if language == "sh"
                           else [sys.executable, "-B", "-c", text])
                done = subprocess.run([*prefix, *command], cwd=folder, env=environment, text=True,
                                      capture_output=True, timeout=600)
                self.assertEqual(done.returncode, 1 if "# status 1" in text else 0,
                                 text + "\n" + done.stdout[-2000:] + done.stderr)
                printed += done.stdout
        return printed

    def test_the_readme(self):
        printed = self.run_blocks("README.md", ["xvfb-run", "-a"])
        self.assertIn("Cause: event 9, a draw", printed)

    def test_the_tasks(self):
        printed = self.run_blocks("docs/tasks.md")
        # The events and the constants are those of captures/scene, and the NaN is planted.
        for words in ["Cause: event 21, a draw with terrain.frag", "{4.2, 2.7, 1.5}",
                      "water.frag:63: sqrt makes a NaN", "which event 21 wrote",
                      "sky.cloudCover: 0.45 -> 0.7"]:
            self.assertIn(words, printed)
        self.assertAlmostEqual(float(printed.split()[-1]), 1, 3, "the length of a normal")

    def test_links_lead_somewhere(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "captures/README.md"]
        for page in pages:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=path + "#" + anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_in(target))


if __name__ == "__main__":
    unittest.main()
