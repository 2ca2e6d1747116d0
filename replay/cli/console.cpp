#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "instrument/compile/glsl.h"
#include "replay/cli/console.h"
#include "replay/os/descriptor.h"
#include "replay/report/text.h"

namespace shaderprobe::cli {

void tell(const std::string& message) {
  std::cout.flush();
  std::cerr << "shaderprobe: " + printable(message) + "\n";
}

void tell_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell("warning: " + warning);
}

void print_json(const Json& json) {
  std::cout << dump(json, 1) << '\n';
}

int guarded(const std::function<int()>& program) {
  os::reserve_standard_descriptors();
  try {
    const int status = program();
    if (!std::cout.flush()) throw InputError("cannot write to standard output");
    return status;
  } catch (const CompileError& error) {
    for (const auto& [file, line, text] : error.diagnostics)
      tell(line == 0 ? "error: " + text : fmt::format("{}:{}: error: {}", file, line, text));
    if (error.diagnostics.empty()) tell(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const InputError& error) {
    tell(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error: out of memory");
  } catch (const std::exception& error) {
    tell(std::string("error: ") + error.what());
  }
  return kReplayFailed;
}

}  // namespace shaderprobe::cli
