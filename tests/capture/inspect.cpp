#include "tests/capture/inspect.h"

#include <iterator>
#include <sstream>
#include <stdexcept>

#include "replay/os/process.h"

namespace shaderprobe::test {
namespace {

constexpr const char* kScript = R"(
import json, sys, zlib
import renderdoc as rd

def walk(actions):
    for action in actions:
        yield action
        yield from walk(action.children)

environment = rd.GlobalEnvironment()
# The thread that lists GPUs calls setenv, which now and then crashes a getenv on this one.
environment.enumerateGPUs = False
rd.InitialiseReplay(environment, [])
file = rd.OpenCaptureFile()
result = file.OpenFile(sys.argv[1], "", None)
assert result.OK(), result.Message()
notes = file.FindSectionByType(rd.SectionType.Notes)
comments = json.loads(file.GetSectionContents(notes))["comments"] if notes >= 0 else ""
result, replay = file.OpenCapture(rd.ReplayOptions(), None)
assert result.OK(), result.Message()
actions = list(walk(replay.GetRootActions()))
draws = [a for a in actions if a.flags & rd.ActionFlags.Drawcall]
dispatches = [a for a in actions if a.flags & rd.ActionFlags.Dispatch]
presents = [c for c in replay.GetStructuredFile().chunks if c.name == "vkQueuePresentKHR"]
crc = 0
if draws:
    replay.SetFrameEvent(draws[-1].eventId, True)
    target = replay.GetPipelineState().GetOutputTargets()[0]
    resource = target.resource if hasattr(target, "resource") else target.resourceId
    crc = zlib.crc32(replay.GetTextureData(resource, rd.Subresource()))
sys.stdout.buffer.write(b"%d %d %d %d\n" % (len(draws), len(dispatches), len(presents), crc))
sys.stdout.buffer.write(comments.encode())
replay.Shutdown()
file.Shutdown()
rd.ShutdownReplay()
)";

}  // namespace

Contents inspect(const std::filesystem::path& capture) {
  const std::string python = os::environment("SHADERPROBE_PYTHON").value_or("/usr/bin/python3");
  const os::Output output = os::run({.arguments = {python, "-c", kScript, capture},
                                     .environment = {{"ENABLE_VULKAN_RENDERDOC_CAPTURE", {}}}});
  Contents contents;
  std::istringstream in(output.out);
  in >> contents.draws >> contents.dispatches >> contents.presents >> contents.picture_crc;
  if (!output.status.ok() || !in) {
    throw std::runtime_error("RenderDoc " + output.status.describe() + " on " + capture.string() +
                             ":\n" + output.out + output.err);
  }
  in.ignore();
  contents.comments.assign(std::istreambuf_iterator<char>(in), {});
  return contents;
}

}  // namespace shaderprobe::test
