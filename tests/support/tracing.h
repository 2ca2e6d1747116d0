#pragma once

// Ways to look into the JSON of a trace.

#include <gmock/gmock.h>

#include "tests/support/replaying.h"

namespace shaderprobe::test {

inline Json operator""_j(const char* text, size_t size) {
  return Json::parse(text, text + size);
}

/// A list with `field` of each item of `list`.
Json column(const Json& list, const std::string& field);
/// An invocation's steps of one kind.
Json steps(const Json& invocation, const std::string& kind);
/// The values of its steps of one kind and name, in order.
Json values(const Json& invocation, const std::string& name, const std::string& kind = "value");
/// The value of one output. Throws if it is not there.
Json output(const Json& owner, const std::string& name);
/// The text of the line that a step of the first shader is on.
std::string line_text(const Json& trace, const Json& step);
/// The number of the first line that holds `text`.
int line_of(const std::string& source, const std::string& text);

/// Each of these expects that the probes changed no result.
Json invocations(const Capture& capture, const Arguments& selection, size_t index = 0);
/// Throws unless there is exactly one.
Json only(const Capture& capture, const Arguments& selection, size_t index = 0);

class Tracing : public testing::Test {
 protected:
  /// A dispatch with `data` as the storage buffer at binding 0.
  Capture dispatch(const gpu::Shader& shader, std::vector<uint32_t> data = {}, uint32_t groups = 1);
  Capture dispatch(const std::string& source, std::vector<uint32_t> data = {}, uint32_t groups = 1);

  CapturingDevice device;
};

}  // namespace shaderprobe::test
