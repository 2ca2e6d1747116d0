#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "instrument/compile/glsl.h"
#include "replay/cli/console.h"
#include "replay/os/descriptor.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {

void print_diagnostic(const std::string& message) {
  std::cout.flush();
  std::cerr << "shaderprobe: " + printable(message) + "\n";
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_diagnostic("warning: " + warning);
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
      print_diagnostic(line == 0 ? "error: " + text
                                 : fmt::format("{}:{}: error: {}", file, line, text));
    if (error.diagnostics.empty()) print_diagnostic(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const InputError& error) {
    print_diagnostic(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    print_diagnostic("error: out of memory");
  } catch (const std::exception& error) {
    print_diagnostic(std::string("error: ") + error.what());
  }
  return kReplayFailed;
}

}  // namespace shaderprobe::cli
