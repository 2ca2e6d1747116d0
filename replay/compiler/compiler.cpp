#include "replay/compiler/compiler.h"

#include <fmt/format.h>

#include "replay/compiler/messages.h"
#include "replay/error.h"
#include "replay/os/files.h"
#include "replay/os/process.h"

namespace shaderprobe {

class Compiler::Connection {
 public:
  using Message = compiler::Message;

  Connection(std::chrono::milliseconds timeout, const std::atomic<bool>* cancel)
      : timeout_(timeout), cancel_(cancel) {}

  /// `tool` is the one that the request runs. Throws CompileError, or else `Error`.
  template <class Error>
  Message call(const char* tool, const Message& request, const GlslSource* includer = nullptr) {
    Message reply = exchange(tool, request);
    while (reply.contains("include")) {
      std::optional<std::string> text;
      try {
        if (includer != nullptr && includer->include) text = includer->include(reply["include"]);
      } catch (...) {
        process_.reset();
        throw;
      }
      reply = exchange(tool, text ? Message(*text) : Message());
    }
    if (reply.contains("diagnostics")) throw CompileError(reply["file"], reply["diagnostics"]);
    if (reply.contains("error")) throw Error(reply["error"].get<std::string>());
    return std::move(reply["result"]);
  }

 private:
  struct Late {};

  void start() {
    auto [ours, theirs] = os::Descriptor::channel();
    channel_ = std::move(ours);
    const os::Descriptor log = os::Descriptor::memory_file("shaderprobe-compiler");
    try {
      process_ = std::make_unique<os::Process>(os::Launch{
          .arguments = {os::private_directory() / "shaderprobe-compiler"},
          .descriptors = {
              {1, log.number()}, {2, log.number()}, {compiler::kChannel, theirs.number()}}});
    } catch (const InputError& error) {
      throw ReplayError(std::string(error.what()) + "; install shaderprobe again");
    }
  }

  Message exchange(const char* tool, const Message& message) {
    using namespace std::chrono_literals;
    if (!process_ || process_->wait_for(0ms)) start();
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    const auto give_up = [&] {
      if (cancel_ != nullptr && *cancel_) throw Cancelled();
      if (timeout_ > 0ms && std::chrono::steady_clock::now() > deadline) throw Late();
    };
    std::string problem;
    try {
      compiler::send_message(channel_, message);
      if (auto reply = compiler::receive_message(channel_, give_up)) return std::move(*reply);
      problem = fmt::format("{} crashed on the shader: it {}", tool, process_->wait().describe());
    } catch (const Late&) {
      problem = fmt::format("{} timed out after {:g} s on the shader; --timeout allows more", tool,
                            std::chrono::duration<double>(timeout_).count());
    } catch (...) {
      process_.reset();
      throw;
    }
    process_.reset();
    return {{"error", problem}};
  }

  std::chrono::milliseconds timeout_;
  const std::atomic<bool>* cancel_;
  os::Descriptor channel_;
  std::unique_ptr<os::Process> process_;
};

Compiler::Compiler(std::chrono::milliseconds timeout, const std::atomic<bool>* cancel)
    : connection_(std::make_unique<Connection>(timeout, cancel)) {}

Compiler::~Compiler() = default;

spirv::Words Compiler::compile_glsl_source(const GlslSource& source, Stage stage,
                                           const std::string& entry, uint32_t version) {
  return connection_->call<UnreadableShader>("glslang",
                                             {{"call", "compile"},
                                              {"source", source},
                                              {"stage", stage},
                                              {"entry", entry},
                                              {"version", version}},
                                             &source);
}

OpenGlModule Compiler::from_opengl(const OpenGlStage& stage) {
  return connection_->call<UnreadableShader>("glslang",
                                             {{"call", "from_opengl"}, {"stage", stage}});
}

std::string Compiler::to_opengl(const spirv::Words& words, const OpenGlNotes& notes, bool is_es,
                                uint32_t version) {
  return connection_->call<UnreadableShader>("SPIRV-Cross", {{"call", "to_opengl"},
                                                             {"words", words},
                                                             {"notes", notes},
                                                             {"is_es", is_es},
                                                             {"version", version}});
}

Glsl Compiler::write_glsl(const GlslRequest& request) {
  return connection_->call<DecompileError>("SPIRV-Cross",
                                           {{"call", "decompile"}, {"request", request}});
}

}  // namespace shaderprobe
