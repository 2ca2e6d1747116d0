#include <spirv_cross/spirv_glsl.hpp>

#include "instrument/opengl_names.h"

#include "instrument/compile/opengl.h"

namespace shaderprobe {
namespace {

namespace cross = spirv_cross;

/// The first with storage buffers.
constexpr uint32_t kOldestDesktop = 430;
constexpr uint32_t kUsualDesktop = 450;

class OpenGlWriter : public cross::CompilerGLSL {
 public:
  using CompilerGLSL::CompilerGLSL;

  std::string write(const OpenGlNotes& notes, bool is_es, uint32_t version) {
    options.es = is_es;
    options.version =
        is_es ? version
              : std::max({notes.version, std::min(version, kUsualDesktop), kOldestDesktop});
    options.separate_shader_objects = notes.redeclares_per_vertex;
    options.vertex.support_nonzero_base_instance = false;
    options.fragment.default_float_precision = Options::Highp;
    rename();
    return compile();
  }

 private:
  bool is_built_in(uint32_t id) const {
    const auto* variable = maybe_get<cross::SPIRVariable>(id);
    return variable != nullptr ? is_builtin_variable(*variable)
                               : maybe_get<cross::SPIRType>(id) != nullptr &&
                                     is_builtin_type(get<cross::SPIRType>(id));
  }

  bool is_shared_with_others(uint32_t id) const {
    const auto* variable = maybe_get<cross::SPIRVariable>(id);
    if (variable == nullptr) return maybe_get<cross::SPIRType>(id) != nullptr;
    return variable->storage != spv::StorageClassFunction &&
           variable->storage != spv::StorageClassPrivate;
  }

  void rename() {
    std::vector<uint32_t> named;
    for (const auto& [id, meta] : ir.meta) named.push_back(id);
    for (const uint32_t id : named) {
      if (is_built_in(id)) continue;
      const std::string name = get_name(id);
      set_name(id, name.empty() || !is_shared_with_others(id) ? "" : opengl_name(name));
      for (uint32_t member = 0; member < ir.meta[id].members.size(); ++member) {
        const std::string own = get_member_name(id, member);
        if (!own.empty()) set_member_name(id, member, opengl_name(own));
      }
    }
    for (const uint32_t id : named) {
      const uint32_t set = get_decoration(id, spv::DecorationDescriptorSet);
      if (set == 0) continue;
      set_decoration(id, spv::DecorationBinding, set);
      set_name(get_type_from_variable(id).self, std::string(kRecordBlockName));
    }
  }

  void emit_header() override {
    CompilerGLSL::emit_header();
    const cross::Bitset& modes = get_entry_point().flags;
    cross::SmallVector<std::string> conventions;
    if (modes.get(spv::ExecutionModeOriginUpperLeft)) conventions.push_back("origin_upper_left");
    if (modes.get(spv::ExecutionModePixelCenterInteger))
      conventions.push_back("pixel_center_integer");
    if (!conventions.empty())
      statement("layout(", cross::merge(conventions), ") in vec4 gl_FragCoord;");
  }

  /// Debian 12's SPIRV-Cross does not know the clocks.
  void emit_instruction(const cross::Instruction& instruction) override {
    if (instruction.op != spv::OpReadClockKHR) return CompilerGLSL::emit_instruction(instruction);
    const uint32_t* operands = stream(instruction);
    const bool is_device = get<cross::SPIRConstant>(operands[2]).scalar() == spv::ScopeDevice;
    require_extension_internal(is_device ? "GL_EXT_shader_realtime_clock" : "GL_ARB_shader_clock");
    emit_op(operands[0], operands[1], is_device ? "clockRealtime2x32EXT()" : "clock2x32ARB()",
            false);
  }
};

void restore_layout(std::string& text, const std::string& block, const std::string& layout) {
  for (const char* kind : {" uniform ", " buffer "}) {
    const size_t end = text.find(kind + opengl_name(block) + "\n");
    if (end != std::string::npos) text.replace(text.rfind("std", end), 6, layout);
  }
}

}  // namespace

std::string to_opengl(const spirv::Words& words, const OpenGlNotes& notes, bool is_es,
                      uint32_t version) {
  try {
    std::string text = OpenGlWriter(words).write(notes, is_es, version);
    for (const auto& [block, layout] : notes.block_layouts) restore_layout(text, block, layout);
    return text;
  } catch (const cross::CompilerError& error) {
    throw InputError(std::string("SPIRV-Cross cannot write the shader as GLSL: ") + error.what());
  }
}

}  // namespace shaderprobe
