// The process in which a Compiler runs glslang and SPIRV-Cross.

#include "replay/compiler/messages.h"

namespace shaderprobe::compiler {
namespace {

std::optional<Message> next_message(const os::Descriptor& channel) {
  return receive_message(channel, [] {});
}

Message answer(const os::Descriptor& channel, const Message& request) {
  const std::string call = request.at("call");
  if (call == "decompile") return write_glsl(request.at("request"));
  if (call == "to_opengl") {
    return to_opengl(request.at("words"), request.at("notes"), request.at("is_es"),
                     request.at("version"));
  }
  if (call == "from_opengl") return from_opengl(request.at("stage"));
  GlslSource source = request.at("source");
  // Only the caller knows which files the shader may read.
  source.include = [&](const std::string& path) -> std::optional<std::string> {
    send_message(channel, {{"include", path}});
    const Message text = next_message(channel).value_or(Message());
    return text.is_string() ? std::optional(text.get<std::string>()) : std::nullopt;
  };
  return compile_glsl_source(source, request.at("stage"), request.at("entry"),
                             request.at("version"));
}

}  // namespace
}  // namespace shaderprobe::compiler

int main() {
  using namespace shaderprobe;
  const os::Descriptor channel(compiler::kChannel);
  while (const std::optional<compiler::Message> request = compiler::next_message(channel)) {
    compiler::Message reply;
    try {
      reply["result"] = compiler::answer(channel, *request);
    } catch (const CompileError& error) {
      reply = {{"diagnostics", error.diagnostics}, {"file", error.file}};
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    compiler::send_message(channel, reply);
  }
}
