#include "replay/launch/capture_program.h"

#include <fmt/format.h>

#include "replay/error.h"
#include "replay/launch/cue.h"
#include "replay/launch/exchange.h"
#include "replay/launch/renderdoc_layer.h"
#include "replay/launch/supervision.h"
#include "replay/os/files.h"
#include "replay/os/guard.h"
#include "replay/os/scratch.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using launch::DeferredInterrupt;
using launch::Exchange;
using launch::kGrace;

void check(const CaptureRequest& request) {
  if (request.arguments.empty()) throw InputError("no program to capture");
  if (request.output.empty()) throw InputError("no output file is named");
  if (request.frame_count == 0) throw InputError("the number of frames must be at least 1");
  if (request.timeout < 0ms) throw InputError("the time-out cannot be negative");
  if (request.frame && request.waits())
    throw InputError("--frame names the frame, so it does not go with --after or --key");
  if (request.is_opengl && (request.frame == 0U || request.count_submissions))
    throw InputError(
        "an OpenGL capture starts at a present, so it needs a frame from 1 on, and takes no "
        "--submissions");
}

fs::path trigger_manifests() {
  fs::path folder = os::private_directory() / "trigger";
  if (!fs::is_directory(folder)) {
    throw ReplayError(fmt::format("{} is missing; install shaderprobe again", folder.string()));
  }
  return folder;
}

void prepend(os::Launch& launch, const char* list, const std::string& first, char separator = ':') {
  const std::optional<std::string> rest = os::variable_of(launch, list);
  launch.environment[list] = rest ? first + separator + *rest : first;
}

/// A release's folder has other libraries too, which the program must not get, and its path may
/// have a space, which LD_PRELOAD cannot hold. So all goes by name, from a folder of links.
void preload_for_opengl(os::Launch& launch, const fs::path& library, const fs::path& links) {
  prepend(launch, "LD_LIBRARY_PATH", os::private_directory());
  if (!library.empty()) {
    fs::create_symlink(library, links / "librenderdoc.so");
    prepend(launch, "LD_LIBRARY_PATH", links);
  }
  // The last starts first: the guard, then the trigger, and then RenderDoc.
  prepend(launch, "LD_PRELOAD", "librenderdoc.so:libshaderprobe_opengl_trigger.so");
}

void add_vulkan_layers(os::Launch& launch, const fs::path& library, const fs::path& links) {
  // Implicit layers stack in the order found, and the loader reads these folders before those where
  // RenderDoc registers itself.
  std::string folders = trigger_manifests();
  if (!library.empty()) {
    fs::create_symlink(library, links / "librenderdoc.so");
    launch::write_renderdoc_manifest(links, "../../librenderdoc.so");
    folders += ":" + links.string();
    prepend(launch, "VK_LOADER_LAYERS_DISABLE", launch::kRenderDocLayer, ',');
  }
  launch.environment.insert({
      {"ENABLE_VULKAN_RENDERDOC_CAPTURE", "1"},
      {trigger::kEnableVariable, "1"},
      {"XDG_CONFIG_DIRS", os::prepend_to_list(folders, "XDG_CONFIG_DIRS", "/etc/xdg")},
      // Mesa's device selection layer can crash beside RenderDoc's, which turns it off too late
      // when nothing preloads it.
      {"NODEVICE_SELECT", "1"},
  });
}

os::Launch describe_launch(const CaptureRequest& request, const Exchange& exchange,
                           const fs::path& links) {
  os::Launch launch{.arguments = request.arguments,
                    .environment = {{trigger::kFolderVariable, exchange.folder()},
                                    // RenderDoc's log, which it removes only on a clean exit.
                                    {"RENDERDOC_TEMP", exchange.folder()}}};
  os::guard_renderdoc(launch, exchange.folder());
  (request.is_opengl ? preload_for_opengl : add_vulkan_layers)(launch, request.renderdoc, links);
  return launch;
}

bool lacks_renderdoc(const trigger::Mailbox& mailbox) {
  return mailbox.saw_instance && !mailbox.saw_renderdoc;
}

/// Reads on from "the program ended" or "timed out".
std::string describe_progress(const trigger::Mailbox& mailbox, bool is_opengl, bool ended) {
  if (!mailbox.saw_instance)
    return is_opengl ? "and never presented with OpenGL"
                     : "and never used Vulkan; for OpenGL, give --opengl";
  if (!mailbox.saw_work) return "and submitted no work to a Vulkan device";
  const uint64_t frames = mailbox.frames;
  if (frames > 0)
    return fmt::format("after {} frame{}, counted from 0", frames, frames == 1 ? "" : "s");
  return fmt::format("and never presented{}; count submissions as frames instead",
                     ended && mailbox.first_frame == 0 ? " or shut down cleanly" : "");
}

std::string explain(const CaptureRequest& request, const trigger::Mailbox& mailbox,
                    const std::optional<os::ExitStatus>& status) {
  // We have preloaded RenderDoc, so it is the context that is at fault.
  if (request.is_opengl && mailbox.failed && mailbox.found_no_device)
    return "RenderDoc cannot capture its context; it takes OpenGL ES, and OpenGL from 3.2 on if "
           "the "
           "context is created with attributes, as a core profile is";
  if (mailbox.failed) return mailbox.failure.data();
  if (lacks_renderdoc(mailbox)) {
    if (!request.renderdoc.empty())
      return "the Vulkan loader cannot load " + request.renderdoc.string();
    return "RenderDoc's Vulkan layer is not installed, or is turned off; install RenderDoc, or "
           "give "
           "the folder of a release with --renderdoc";
  }
  if (DeferredInterrupt::pending()) return "interrupted";
  const std::string progress = describe_progress(mailbox, request.is_opengl, status.has_value());
  if (status) return fmt::format("the program {} {}", status->describe(), progress);
  return fmt::format("the program timed out ({:g} s) {}",
                     std::chrono::duration<double>(request.timeout).count(), progress);
}

}  // namespace

std::vector<fs::path> capture_program(const CaptureRequest& given) {
  check(given);
  CaptureRequest request = given;
  if (request.is_opengl && !request.frame && !request.waits()) request.frame = 1;
  const DeferredInterrupt interrupt;
  Exchange exchange(request);
  const trigger::Mailbox& mailbox = exchange.mailbox();
  // Not beside the output, whose path may hold the colon that parts a list of folders.
  const os::ScratchFolder links(os::ScratchFolder::temporary_directory());
  std::optional<launch::Cue> cue;
  if (request.waits()) cue.emplace(request);
  launch::Program program(describe_launch(request, exchange, links.path()), mailbox.owner);
  if (cue && request.on_waiting) request.on_waiting("capturing " + cue->describe());
  const std::optional<os::ExitStatus> status = program.wait(request.timeout, [&] {
    if (cue && !mailbox.go && cue->has_come()) exchange.go();
    exchange.collect();
    return exchange.complete() || mailbox.failed || lacks_renderdoc(mailbox);
  });
  if (!exchange.complete()) {
    const std::string frame =
        cue ? "a frame"
            : fmt::format("frame {}", request.frame.value_or(0) + exchange.collected().size());
    throw ReplayError(fmt::format("cannot capture {} of {}: {}", frame, request.arguments.front(),
                                  explain(request, mailbox, status)));
  }
  program.wait(request.keep_running ? 0ms : kGrace, [] { return false; });
  return exchange.collected();
}

}  // namespace shaderprobe
