#include <iostream>

#include "replay/cli/commands.h"

int main(int count, char** arguments) {
  using namespace shaderprobe;
  std::ios::sync_with_stdio(false);
  try {
    const std::variant<cli::Options, int> parsed = cli::parse(count, arguments);
    const auto* options = std::get_if<cli::Options>(&parsed);
    const int status =
        options == nullptr
            ? std::get<int>(parsed)
            : std::visit([&](const auto& command) { return cli::run(options->common, command); },
                         options->command);
    if (!std::cout.flush()) throw InputError("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    cli::tell(std::string("error: ") + error.what());
    return cli::kBadInput;
  } catch (const std::bad_alloc&) {
    cli::tell("error: out of memory");
  } catch (const std::exception& error) {
    cli::tell(std::string("error: ") + error.what());
  }
  return cli::kReplayFailed;
}
