"""The worker: a process that holds RenderDoc's replay, so that a crash or a hang ends only it.

It answers one line of JSON with another, on descriptor 3. Bulk data goes through the file on
descriptor 4. It holds no analysis, and keeps to Python 3.6, which RenderDoc's releases embed.
"""

import json
import os
import sys
import traceback
from typing import Any, Dict

CHANNEL = 3
BULK = 4


def send(message: Dict[str, Any]) -> None:
    data = memoryview((json.dumps(message) + "\n").encode())
    while data:
        data = data[os.write(CHANNEL, data):]


def restore_data_home() -> None:
    """Not before the replay has started: until then, another thread reads the environment."""
    original = os.environ.pop("SHADERPROBE_DATA_HOME", None)
    if original:
        os.environ["XDG_DATA_HOME"] = original
    elif original is not None:
        del os.environ["XDG_DATA_HOME"]


def serve() -> None:
    try:
        import adapter
    except ImportError as error:
        send({"error": str(error), "kind": "host"})
        return
    replay = adapter.Replay(BULK, os.environ["SHADERPROBE_LAYER"])
    restore_data_home()
    send({"result": replay.describe_host()})
    with os.fdopen(CHANNEL, "rb", closefd=False) as requests:
        for line in requests:
            request = json.loads(line.decode())
            try:
                send({"result": getattr(replay, request["call"])(**request["arguments"])})
            except adapter.Failure as failure:
                send({"error": str(failure), "kind": failure.kind})
            except Exception:
                send({"error": "the worker failed: " + traceback.format_exc(), "kind": "replay"})
    replay.close()


def serve_in_qrenderdoc() -> None:
    try:
        serve()
    except BaseException:
        os.write(2, traceback.format_exc().encode())
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    # In qrenderdoc a script has no __file__, and its return would open the main window.
    in_qrenderdoc = "SHADERPROBE_DATA_HOME" in os.environ
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.environ["SHADERPROBE_WORKER"])
    if in_qrenderdoc:
        serve_in_qrenderdoc()
    serve()
