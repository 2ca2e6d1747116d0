#include "replay/launch/capture_program.h"

#include <fmt/core.h>

#include "replay/error.h"
#include "replay/launch/exchange.h"
#include "replay/launch/supervision.h"
#include "replay/os/files.h"
#include "replay/os/guard.h"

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

os::Launch describe_opengl_launch(const CaptureRequest& request, const Exchange& exchange) {
  // By name alone, since LD_PRELOAD cannot hold a path with a space.
  const std::string preload =
      os::prepend_to_list("librenderdoc.so:libshaderprobe_opengl_trigger.so", "LD_PRELOAD");
  const std::string folders = os::prepend_to_list(os::private_directory(), "LD_LIBRARY_PATH");
  return {.arguments = request.arguments,
          .environment = {{trigger::kFolderVariable, exchange.folder()},
                          {"RENDERDOC_TEMP", exchange.folder()},
                          {"LD_PRELOAD", preload},
                          {"LD_LIBRARY_PATH", folders}}};
}

os::Launch describe_launch(const CaptureRequest& request, const Exchange& exchange) {
  if (request.is_opengl) return describe_opengl_launch(request, exchange);
  return {.arguments = request.arguments,
          .environment = {
              {"ENABLE_VULKAN_RENDERDOC_CAPTURE", "1"},
              {trigger::kEnableVariable, "1"},
              {trigger::kFolderVariable, exchange.folder()},
              // Implicit layers stack in the order found, and the loader reads these folders
              // before those where RenderDoc registers itself.
              {"XDG_CONFIG_DIRS",
               os::prepend_to_list(trigger_manifests(), "XDG_CONFIG_DIRS", "/etc/xdg")},
              // RenderDoc's log, which it removes only on a clean exit.
              {"RENDERDOC_TEMP", exchange.folder()},
              // Mesa's device selection layer can crash beside RenderDoc's, which turns it off
              // too late when nothing preloads it.
              {"NODEVICE_SELECT", "1"},
          }};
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
  std::string failure = mailbox.failed ? mailbox.failure.data() : "";
  // We have preloaded RenderDoc, so it is the context that is at fault.
  if (request.is_opengl && failure.starts_with("RenderDoc sees no"))
    return "RenderDoc cannot capture its context; it takes OpenGL ES, and OpenGL from 3.2 on if "
           "the "
           "context is created with attributes, as a core profile is";
  if (mailbox.failed) return failure;
  if (lacks_renderdoc(mailbox)) {
    return "RenderDoc's Vulkan layer is not installed, or is turned off; install RenderDoc, or run "
           "`renderdoccmd vulkanlayer --explain`";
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
  if (request.is_opengl && !request.frame) request.frame = 1;
  const DeferredInterrupt interrupt;
  Exchange exchange(request);
  const trigger::Mailbox& mailbox = exchange.mailbox();
  os::Launch launch = describe_launch(request, exchange);
  os::guard_renderdoc(launch, exchange.folder());
  // As it loads, RenderDoc sets the loader's two variables from these, for the program's children.
  launch.environment["RENDERDOC_ORIGPRELOAD"] = os::variable_of(launch, "LD_PRELOAD");
  launch.environment["RENDERDOC_ORIGLIBPATH"] = os::variable_of(launch, "LD_LIBRARY_PATH");
  launch::Program program(launch, mailbox.owner);
  const std::optional<os::ExitStatus> status = program.wait(request.timeout, [&] {
    exchange.collect();
    return exchange.complete() || mailbox.failed || lacks_renderdoc(mailbox);
  });
  if (!exchange.complete()) {
    throw ReplayError(fmt::format("cannot capture frame {} of {}: {}",
                                  request.frame.value_or(0) + exchange.collected().size(),
                                  request.arguments.front(), explain(request, mailbox, status)));
  }
  program.wait(request.keep_running ? 0ms : kGrace, [] { return false; });
  return exchange.collected();
}

}  // namespace shaderprobe
