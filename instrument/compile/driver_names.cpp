#include "instrument/compile/driver_names.h"

#include <fmt/format.h>

#include <set>

#include "instrument/compile/front_end.h"
#include "instrument/compile/glsl_tokens.h"

namespace shaderprobe {
namespace {

bool may_be_drivers_macro(const GlslToken& token) {
  const std::string& name = token.text;
  if (token.directive.empty() || token.directive == "extension") return false;
  return name.starts_with("GL_") || (name.starts_with("__") && name != "__LINE__" &&
                                     name != "__FILE__" && name != "__VERSION__");
}

}  // namespace

bool DriverQuestions::compiles(Stage stage, const std::string& text) {
  if (!answers_.contains({stage, text})) answers_.insert({{stage, text}, compiles_(stage, text)});
  return answers_.at({stage, text});
}

DriverNames DriverQuestions::names_in(Stage stage, const std::string& text) {
  std::string version;
  std::set<std::string> macros, limits;
  for (const GlslToken& token : split_glsl(for_glslang(text))) {
    if (token.directive == "version") version += token.text + (token.text == "#" ? "" : " ");
    if (may_be_drivers_macro(token)) macros.insert(token.text);
    if (token.text.starts_with("gl_Max") || token.text.starts_with("gl_Min"))
      limits.insert(token.text);
  }
  const auto takes = [&](const std::string& lines, const std::string& body = "") {
    return compiles(stage, fmt::format("{}\n{}\nvoid main() {{ {} }}\n", version, lines, body));
  };
  DriverNames names;
  if ((macros.empty() && limits.empty()) || !takes("")) return names;
  for (const std::string& name : macros)
    names[name] = takes(fmt::format("#ifndef {}\n#error\n#endif", name)) ? 1 : 0;
  for (const std::string& name : limits) {
    const auto is_at_least = [&](int64_t value) {
      return takes("", fmt::format("int a[{} >= {} ? 1 : -1];", name, value));
    };
    int64_t low = -(1 << 16);
    if (!is_at_least(low)) continue;
    for (int64_t step = 1 << 30; step > 0; step /= 2) low += is_at_least(low + step) ? step : 0;
    names[name] = static_cast<int32_t>(low);
  }
  return names;
}

}  // namespace shaderprobe
