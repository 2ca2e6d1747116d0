#pragma once

#include <nlohmann/json.hpp>

#include "replay/cli/command.h"

namespace shaderprobe::serve {

/// A command's options as the members of a JSON object: `_` stands for `-`, and a list for a tuple
/// or for an option that is repeated.
class Parameters {
 public:
  explicit Parameters(const cli::CommandType& type);

  bool has(const std::string& name) const;
  /// A JSON Schema.
  Json schema() const;
  /// The command line that means the same, from the command's name on. Throws InputError.
  std::vector<std::string> arguments(const Json& params) const;

 private:
  struct Parameter {
    std::string name;
    /// As in `--max-bytes`. Empty if it goes by its place.
    std::string option;
    /// Of one value.
    Json schema;
    /// Between the parts of a tuple. Empty if it takes none.
    std::string separator;
    bool repeats = false;
    bool is_required = false;
    std::string help;

    std::vector<std::string> texts(const Json& value) const;
  };

  std::string command_;
  std::vector<Parameter> all_;
};

}  // namespace shaderprobe::serve
