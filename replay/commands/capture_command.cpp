#include <iostream>

#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/launch/capture_program.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct CaptureCommand {
  CaptureRequest request;
};

void declare(OptionKit& kit, CaptureCommand& to) {
  CaptureRequest& request = to.request;
  kit.path("-o,--output", "The .rdc to write", request.output)->required();
  kit.number("--frame", "The frame to capture, from 0 (0)", request.frame);
  kit.number("--frames", "Capture this many frames, each to its own file (1)", request.frame_count,
             1);
  kit.seconds("--after", "Capture the first frame after this time, or after SIGUSR1",
              request.after);
  kit.value("--key", "KEY",
            "Capture when this key, such as F12, is pressed; also on Enter or SIGUSR1",
            [&request](const std::string& given) { request.key = given; });
  kit.text("--renderdoc", "PATH", "The RenderDoc to capture with (the one that replays)",
           kit.common.renderdoc);
  kit.flag("--submissions", "Count queue submissions as frames, even if the program presents",
           request.count_submissions);
  kit.flag("--opengl", "The program uses OpenGL or OpenGL ES, not Vulkan; --frame is then from 1",
           request.is_opengl);
  kit.text("--comments", "TEXT", "Stored in the capture", request.comments);
  kit.flag("--keep-running", "Let the program go on after the capture", request.keep_running);
  kit.seconds("--timeout", "The longest to wait for the frame (no limit)", request.timeout);
  kit.app()
      .add_option("program", request.arguments, "After --, the program and its arguments")
      ->required();
}

int execute(Context& context, const CaptureCommand& command) {
  const Common& common = context.common;
  CaptureRequest request = command.request;
  request.on_written = [&](const std::filesystem::path& file) {
    if (!common.json) std::cout << "Wrote " << printable(file.string()) << '\n' << std::flush;
  };
  request.on_waiting = print_diagnostic;
  request.renderdoc = capturing_library(session_options(common).worker);
  const std::vector<std::filesystem::path> files = capture_program(request);
  if (common.json) print_json({{"format", kJsonFormat}, {"files", files}});
  return kSuccess;
}

const Registered kCaptureCommand(20, {.name = "capture",
                                      .help = "Capture a frame of an unchanged program",
                                      .serving = Serving::InChild,
                                      .result = R"({"files": ["string"]})",
                                      .declare = declared<CaptureCommand>});

}  // namespace
}  // namespace shaderprobe::cli
