#include "instrument/source/glsl_writer.h"

#include <spirv_cross/spirv_glsl.hpp>

namespace shaderprobe {
namespace {

class MarkingCompiler : public spirv_cross::CompilerGLSL {
 public:
  using CompilerGLSL::CompilerGLSL;

  Glsl write(const GlslRequest& request) {
    set_entry_point(request.entry, static_cast<spv::ExecutionModel>(request.execution_model));
    options.version = 460;
    options.es = false;
    options.vulkan_semantics = true;
    forced_temporaries.insert(request.separate.begin(), request.separate.end());
    Glsl glsl{compile()};
    for (const uint32_t id : request.named) {
      const auto reused = updated_in_place_.find(id);
      glsl.names[id] = reused == updated_in_place_.end() ? to_name(id) : reused->second;
    }
    return glsl;
  }

 private:
  void emit_instruction(const spirv_cross::Instruction& instruction) override {
    const uint32_t* operands = stream(instruction);
    if (instruction.op == spv::OpLine) {
      // Straight to the buffer: `#line` directives are dropped in the headers of for loops, and a
      // statement there would stop the loop from being written as one.
      buffer << kMarkStart << operands[1] << kMarkEnd;
      return;
    }
    CompilerGLSL::emit_instruction(instruction);
    if (instruction.op != spv::OpCompositeInsert) return;
    // `_7.x = 1.0;` makes a new result that lives on under the old name.
    if (const auto* result = maybe_get<spirv_cross::SPIRExpression>(operands[1])) {
      updated_in_place_[operands[1]] = result->expression;
    }
  }

  std::unordered_map<uint32_t, std::string> updated_in_place_;
};

}  // namespace

Glsl write_glsl(GlslRequest request) {
  return MarkingCompiler(std::move(request.words)).write(request);
}

}  // namespace shaderprobe
