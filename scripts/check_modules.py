#!/usr/bin/env python3
"""Instruments every valid SPIR-V module under some folders, and validates the results."""

import argparse
import collections
import concurrent.futures
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Counter, List, Optional, Tuple

FORMS = [
    ["--mode", "trace"],
    ["--mode", "trace", "--decompile", "--recompute"],
    ["--mode", "profile"],
    ["--mode", "profile", "--clock", "device"],
    ["--mode", "heatmap"],
    ["--mode", "heatmap", "--metric", "instructions", "--by-address"],
    ["--mode", "printf"],
    ["--mode", "check"],
    ["--mode", "check", "--recompute", "--by-address"],
]


def complaint(command: List[str]) -> Optional[str]:
    """What the command printed, if it failed."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        return None
    return (done.stderr + done.stdout).strip()[:400] or f"exit status {done.returncode}"


def check(module: Path, shaderprobe: str, validator: List[str]) -> Tuple[str, List[str]]:
    """The verdict, and what went wrong."""
    if complaint([*validator, str(module)]):
        return "invalid as given", []
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder) / "probed.spv")
        for form in FORMS:
            problem = (complaint([shaderprobe, "instrument", str(module), *form, "-o", output])
                       or complaint([*validator, output]))
            if problem:
                problems.append(f"{module} {' '.join(form)}: {problem}")
    return "failed" if problems else "passed", problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--shaderprobe",
                        default=str(Path(__file__).parent.parent / "build/bin/shaderprobe"))
    parser.add_argument("--spirv-val", default="spirv-val",
                        help="Debian 12's rejects every module from Slang; use a recent one")
    options = parser.parse_args()
    validator = [options.spirv_val, "--target-env", "vulkan1.3", "--scalar-block-layout"]

    failed = False
    for folder in options.folders:
        modules = sorted(path.absolute() for path in folder.rglob("*.spv"))
        verdicts: Counter[str] = collections.Counter()
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            for verdict, problems in pool.map(
                    lambda module: check(module, options.shaderprobe, validator), modules):
                verdicts[verdict] += 1
                for problem in problems:
                    print(problem)
        print(f"{folder}: {len(modules)} modules; {verdicts['passed']} passed, "
              f"{verdicts['failed']} failed, {verdicts['invalid as given']} invalid as given")
        failed = failed or verdicts["failed"] > 0 or verdicts["passed"] == 0
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
