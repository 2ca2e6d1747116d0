#include <iostream>

#include "replay/commands/commands.h"

namespace shaderprobe::cli {

extern const CommandType kInfoCommand, kCaptureCommand, kBreadcrumbsCommand, kEventsCommand,
    kStateCommand, kSourceCommand, kTraceCommand, kProfileCommand, kHeatmapCommand, kPictureCommand,
    kWatchCommand, kPrintfCommand, kCheckCommand, kBatchCommand, kMergeCommand, kInstrumentCommand,
    kServeCommand, kMcpCommand, kSchemaCommand, kUiCommand, kExtensionCommand;

CommandTypes all_commands() {
  static constexpr std::array kAll = {&kInfoCommand,       &kCaptureCommand, &kBreadcrumbsCommand,
                                      &kEventsCommand,     &kStateCommand,   &kSourceCommand,
                                      &kTraceCommand,      &kProfileCommand, &kHeatmapCommand,
                                      &kPictureCommand,    &kWatchCommand,   &kPrintfCommand,
                                      &kCheckCommand,      &kBatchCommand,   &kMergeCommand,
                                      &kInstrumentCommand, &kServeCommand,   &kMcpCommand,
                                      &kSchemaCommand,     &kUiCommand,      &kExtensionCommand};
  return kAll;
}

}  // namespace shaderprobe::cli

int main(int count, char** arguments) {
  using namespace shaderprobe::cli;
  std::ios::sync_with_stdio(false);
  return run_command_line(all_commands(), {arguments + 1, arguments + count});
}
