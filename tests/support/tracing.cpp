#include "tests/support/tracing.h"

#include <algorithm>
#include <sstream>

namespace shaderprobe::test {

Json column(const Json& list, const std::string& field) {
  Json found = Json::array();
  for (const Json& item : list) found.push_back(item.value(field, Json()));
  return found;
}

Json steps(const Json& invocation, const std::string& kind) {
  Json found = Json::array();
  for (const Json& step : invocation.at("steps")) {
    if (step.at("kind") == kind) found.push_back(step);
  }
  return found;
}

Json values(const Json& invocation, const std::string& name, const std::string& kind) {
  Json found = Json::array();
  for (const Json& step : steps(invocation, kind)) {
    if (step.at("name") == name) found.push_back(step.value("value", Json()));
  }
  return found;
}

Json output(const Json& owner, const std::string& name) {
  return find(owner.at("outputs"), "name", name).at("value");
}

std::string line_text(const Json& trace, const Json& step) {
  const Json& file = find(trace.at("shaders").at(0).at("files"), "name", step.at("file"));
  std::istringstream text(file.at("text").get<std::string>());
  std::string line;
  for (int left = step.at("line"); left > 0; --left) std::getline(text, line);
  return line;
}

int line_of(const std::string& source, const std::string& text) {
  const size_t at = source.find(text);
  if (at == std::string::npos) throw std::runtime_error("the source has no " + text);
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, at), '\n'));
}

Json invocations(const Capture& capture, const Arguments& selection, size_t index) {
  const Json trace = capture.trace(selection, index);
  EXPECT_EQ(trace.at("fidelity").at("identical"), true) << trace.at("fidelity");
  return trace.at("invocations");
}

Json only(const Capture& capture, const Arguments& selection, size_t index) {
  const Json all = invocations(capture, selection, index);
  if (all.size() != 1) throw std::runtime_error(std::to_string(all.size()) + " invocations");
  return all[0];
}

Capture Tracing::dispatch(const gpu::Shader& shader, std::vector<uint32_t> data, uint32_t groups) {
  data.resize(std::max<size_t>(data.size(), 1024));
  const gpu::Binding buffer = gpu::storage_buffer(gpu::Buffer::holding(device, data));
  return capture_dispatch(device, {.compute = shader, .bindings = {buffer}}, groups);
}

Capture Tracing::dispatch(const std::string& source, std::vector<uint32_t> data, uint32_t groups) {
  return dispatch(gpu::Shader{compile_glsl("a.comp", source)}, std::move(data), groups);
}

}  // namespace shaderprobe::test
