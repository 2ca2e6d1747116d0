#include <fmt/format.h>
#include <map>
#include <spirv_cross/spirv_glsl.hpp>

#include "instrument/opengl_names.h"

#include "instrument/compile/for_glslang.h"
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
    fetch_outputs(notes.fetched_outputs);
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

  /// Such as gl_DepthRange, which the driver declares and fills in.
  bool keep_built_in_uniform(uint32_t id) {
    auto* variable = maybe_get<cross::SPIRVariable>(id);
    const std::string& name = get_name(id);
    if (variable == nullptr) return name == "gl_DepthRangeParameters";
    if (variable->storage != spv::StorageClassUniformConstant || !name.starts_with("gl_"))
      return false;
    return variable->remapped_variable = true;
  }

  void fetch_outputs(const std::set<std::string>& names) {
    uint32_t last_data = 0;
    ir.for_each_typed_id<cross::SPIRVariable>(
        [&](uint32_t id, const cross::SPIRVariable& variable) {
          if (variable.storage == spv::StorageClassOutput && names.contains(get_name(id)))
            fetched_.insert(id);
          if (!names.empty() && get_name(id) == kLastFragData) last_data = id;
        });
    if (!fetched_.empty()) require_extension("GL_EXT_shader_framebuffer_fetch");
    if (last_data == 0) return;
    // Newer versions have no gl_LastFragData, so it is a copy of what the outputs start with.
    get<cross::SPIRVariable>(last_data).storage = spv::StorageClassPrivate;
    get<cross::SPIRType>(get<cross::SPIRVariable>(last_data).basetype).storage =
        spv::StorageClassPrivate;
    global_variables.push_back(last_data);
    get<cross::SPIRFunction>(ir.default_entry_point).fixup_hooks_in.push_back([this, last_data] {
      for (const uint32_t output : fetched_) {
        const cross::SPIRType& type = get_type_from_variable(output);
        if (type.array.empty()) statement(to_name(last_data), "[0] = ", to_name(output), ";");
        for (uint32_t i = 0; !type.array.empty() && i < type.array[0]; ++i)
          statement(to_name(last_data), "[", i, "] = ", to_name(output), "[", i, "];");
      }
    });
  }

  const char* to_storage_qualifiers_glsl(const cross::SPIRVariable& variable) override {
    if (variable.storage == spv::StorageClassAtomicCounter) return "uniform ";
    return fetched_.contains(variable.self) ? "inout "
                                            : CompilerGLSL::to_storage_qualifiers_glsl(variable);
  }

  void rename() {
    std::vector<uint32_t> named;
    for (const auto& [id, meta] : ir.meta) named.push_back(id);
    for (const uint32_t id : named) {
      if (is_built_in(id) || keep_built_in_uniform(id)) continue;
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

  /// SPIRV-Cross would declare an atomic counter as a plain uint.
  std::string type_to_glsl(const cross::SPIRType& type, uint32_t id) override {
    const auto* variable = id != 0 ? maybe_get<cross::SPIRVariable>(id) : nullptr;
    return variable != nullptr && variable->storage == spv::StorageClassAtomicCounter
               ? "atomic_uint"
               : CompilerGLSL::type_to_glsl(type, id);
  }

  /// False if the instruction is no operation on an atomic counter.
  bool emit_counter_operation(const cross::Instruction& instruction) {
    // {0} is the counter, {1} the last operand, {2} the one before it, and {3} the suffix of the
    // extension. GLSL's decrement returns the new value, and SPIR-V's the old.
    static const std::map<uint32_t, const char*> forms = {
        {spv::OpAtomicLoad, "atomicCounter({0})"},
        {spv::OpAtomicIIncrement, "atomicCounterIncrement({0})"},
        {spv::OpAtomicIDecrement, "(atomicCounterDecrement({0}) + 1u)"},
        {spv::OpAtomicIAdd, "atomicCounterAdd{3}({0}, {1})"},
        {spv::OpAtomicISub, "atomicCounterSubtract{3}({0}, {1})"},
        {spv::OpAtomicUMin, "atomicCounterMin{3}({0}, {1})"},
        {spv::OpAtomicUMax, "atomicCounterMax{3}({0}, {1})"},
        {spv::OpAtomicAnd, "atomicCounterAnd{3}({0}, {1})"},
        {spv::OpAtomicOr, "atomicCounterOr{3}({0}, {1})"},
        {spv::OpAtomicXor, "atomicCounterXor{3}({0}, {1})"},
        {spv::OpAtomicExchange, "atomicCounterExchange{3}({0}, {1})"},
        {spv::OpAtomicCompareExchange, "atomicCounterCompSwap{3}({0}, {1}, {2})"}};
    const auto form = forms.find(instruction.op);
    const uint32_t* operands = stream(instruction);
    if (form == forms.end() ||
        expression_type(operands[2]).storage != spv::StorageClassAtomicCounter) {
      return false;
    }
    const bool is_extension = instruction.length > 5 && options.version < 460;
    if (is_extension) require_extension_internal("GL_ARB_shader_atomic_counter_ops");
    forced_temporaries.insert(operands[1]);
    emit_op(operands[0], operands[1],
            fmt::format(fmt::runtime(form->second), to_expression(operands[2]),
                        to_expression(operands[instruction.length - 1]),
                        to_expression(operands[instruction.length - 2]), is_extension ? "ARB" : ""),
            false);
    return true;
  }

  /// Debian 12's SPIRV-Cross does not know the clocks.
  void emit_instruction(const cross::Instruction& instruction) override {
    if (emit_counter_operation(instruction)) return;
    if (instruction.op != spv::OpReadClockKHR) return CompilerGLSL::emit_instruction(instruction);
    const uint32_t* operands = stream(instruction);
    const bool is_device = get<cross::SPIRConstant>(operands[2]).scalar() == spv::ScopeDevice;
    require_extension_internal(is_device ? "GL_EXT_shader_realtime_clock" : "GL_ARB_shader_clock");
    emit_op(operands[0], operands[1], is_device ? "clockRealtime2x32EXT()" : "clock2x32ARB()",
            false);
  }

  std::set<uint32_t> fetched_;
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
    // For ballots, SPIRV-Cross asks for this extension by a name that it does not have.
    constexpr std::string_view kMisspelt = "GL_ARB_shader_int64";
    for (size_t at = 0; (at = text.find(kMisspelt, at)) != std::string::npos;)
      text.replace(at, kMisspelt.size(), "GL_ARB_gpu_shader_int64");
    return text;
  } catch (const cross::CompilerError& error) {
    throw InputError(std::string("SPIRV-Cross cannot write the shader as GLSL: ") + error.what());
  }
}

}  // namespace shaderprobe
