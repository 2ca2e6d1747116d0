#include "capture/opengl/uniforms.h"

#include <algorithm>

#include "instrument/opengl_names.h"

namespace shaderprobe::opengl {
namespace {

/// What follows "glProgramUniform". Nothing for a sampler or an image, which is a unit's number.
std::string_view suffix_of(GLenum type) {
  // clang-format off
  static const std::map<GLenum, std::string_view> suffixes = {
      {GL_FLOAT, "1f"}, {GL_FLOAT_VEC2, "2f"},
      {GL_FLOAT_VEC3, "3f"}, {GL_FLOAT_VEC4, "4f"},
      {GL_FLOAT_MAT2, "Matrix2f"}, {GL_FLOAT_MAT3, "Matrix3f"},
      {GL_FLOAT_MAT4, "Matrix4f"}, {GL_FLOAT_MAT2x3, "Matrix2x3f"},
      {GL_FLOAT_MAT2x4, "Matrix2x4f"}, {GL_FLOAT_MAT3x2, "Matrix3x2f"},
      {GL_FLOAT_MAT3x4, "Matrix3x4f"}, {GL_FLOAT_MAT4x2, "Matrix4x2f"},
      {GL_FLOAT_MAT4x3, "Matrix4x3f"}, {GL_DOUBLE, "1d"},
      {GL_DOUBLE_VEC2, "2d"}, {GL_DOUBLE_VEC3, "3d"},
      {GL_DOUBLE_VEC4, "4d"}, {GL_DOUBLE_MAT2, "Matrix2d"},
      {GL_DOUBLE_MAT3, "Matrix3d"}, {GL_DOUBLE_MAT4, "Matrix4d"},
      {GL_DOUBLE_MAT2x3, "Matrix2x3d"}, {GL_DOUBLE_MAT2x4, "Matrix2x4d"},
      {GL_DOUBLE_MAT3x2, "Matrix3x2d"}, {GL_DOUBLE_MAT3x4, "Matrix3x4d"},
      {GL_DOUBLE_MAT4x2, "Matrix4x2d"}, {GL_DOUBLE_MAT4x3, "Matrix4x3d"},
      {GL_INT, "1i"}, {GL_INT_VEC2, "2i"},
      {GL_INT_VEC3, "3i"}, {GL_INT_VEC4, "4i"},
      {GL_UNSIGNED_INT, "1ui"}, {GL_UNSIGNED_INT_VEC2, "2ui"},
      {GL_UNSIGNED_INT_VEC3, "3ui"}, {GL_UNSIGNED_INT_VEC4, "4ui"},
      {GL_BOOL, "1i"}, {GL_BOOL_VEC2, "2i"},
      {GL_BOOL_VEC3, "3i"}, {GL_BOOL_VEC4, "4i"},
  };
  // clang-format on
  const auto found = suffixes.find(type);
  return found != suffixes.end() ? found->second : "";
}

std::map<std::string, Resource> by_variant_name(GLuint program, GLenum kind) {
  std::map<std::string, Resource> named;
  for (const Resource& each : resources_of(program, kind))
    named.emplace(opengl_name(each.name), each);
  return named;
}

std::string element_name(const std::string& first, GLint index) {
  if (!first.ends_with("[0]")) return first;
  return first.substr(0, first.size() - 2) + std::to_string(index) + "]";
}

bool is_ours(const Resource& resource) {
  return !resource.name.starts_with(kOpenGlPrefix);
}

}  // namespace

UniformCopier::UniformCopier(GLuint original, GLuint variant)
    : original_(original), variant_(variant) {
  pair_uniforms();
  pair_blocks(GL_UNIFORM_BLOCK, GL_UNIFORM);
  pair_blocks(GL_SHADER_STORAGE_BLOCK, GL_BUFFER_VARIABLE);
  note_missing(GL_PROGRAM_INPUT);
}

void UniformCopier::note_missing(GLenum kind) {
  const std::map<std::string, Resource> known = by_variant_name(original_, kind);
  for (const Resource& each : resources_of(variant_, kind)) {
    if (!is_ours(each) && !known.contains(each.name)) uncaptured_.insert(original_name(each.name));
  }
}

void UniformCopier::pair_uniforms() {
  const std::map<std::string, Resource> known = by_variant_name(original_, GL_UNIFORM);
  GLint spare_unit = integer(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS);
  for (const Resource& uniform : resources_of(variant_, GL_UNIFORM)) {
    if (is_ours(uniform) || uniform.get(GL_LOCATION) < 0) continue;
    const GLenum type = uniform.get(GL_TYPE);

    const auto old = known.find(uniform.name);
    for (GLint i = 0; i < uniform.get(GL_ARRAY_SIZE); ++i) {
      const GLint to = gl.GetUniformLocation(variant_, element_name(uniform.name, i).c_str());
      const GLint from =
          old == known.end()
              ? -1
              : gl.GetUniformLocation(original_, element_name(old->second.name, i).c_str());
      if (from >= 0) {
        uniforms_.push_back({type, from, to});
        continue;
      }
      uncaptured_.insert(original_name(uniform.name));
      // Samplers of two types on one unit would make the draw an error.
      if (!suffix_of(type).empty()) continue;
      UniformValue unit{};
      std::memcpy(unit.data(), &--spare_unit, sizeof spare_unit);
      write_uniform(variant_, to, type, unit);
    }
  }
  forget_errors();
}

void UniformCopier::pair_blocks(GLenum kind, GLenum member_kind) {
  note_missing(kind);
  const std::map<std::string, Resource> blocks = by_variant_name(original_, kind);
  for (const Resource& block : resources_of(variant_, kind)) {
    if (const auto old = blocks.find(block.name); old != blocks.end())
      blocks_.emplace_back(old->second, block);
  }
  const std::map<std::string, Resource> members = by_variant_name(original_, member_kind);
  for (const Resource& member : resources_of(variant_, member_kind)) {
    if (member.get(GL_BLOCK_INDEX) < 0) continue;
    // All the variant's blocks have an instance name, which puts the block's name in front.
    auto old = members.find(member.name);
    if (old == members.end()) old = members.find(member.name.substr(member.name.find('.') + 1));
    if (old == members.end() || old->second.get(GL_BLOCK_INDEX) < 0) continue;
    for (const GLenum property : {GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE}) {
      if (member.get(property) == old->second.get(property)) continue;
      throw std::runtime_error("the driver puts " + old->second.name +
                               " elsewhere in its block once there are probes");
    }
  }
}

UniformValue read_uniform(GLuint program, GLint location, GLenum type) {
  const std::string_view suffix = suffix_of(type);
  UniformValue value{};
  void* bytes = value.data();
  if (suffix.ends_with('d')) {
    gl.GetUniformdv(program, location, static_cast<GLdouble*>(bytes));
  } else if (suffix.ends_with('f')) {
    gl.GetUniformfv(program, location, static_cast<GLfloat*>(bytes));
  } else if (suffix.ends_with("ui")) {
    gl.GetUniformuiv(program, location, static_cast<GLuint*>(bytes));
  } else {
    gl.GetUniformiv(program, location, static_cast<GLint*>(bytes));
  }
  return value;
}

void write_uniform(GLuint program, GLint location, GLenum type, const UniformValue& value) {
  static std::map<GLenum, void*> setters;
  const std::string_view suffix = suffix_of(type);
  void*& set = setters[type];
  if (set == nullptr)
    set = gl.find(("glProgramUniform" + std::string(suffix.empty() ? "1i" : suffix) + "v").c_str());
  if (suffix.starts_with("Matrix")) {
    reinterpret_cast<void (*)(GLuint, GLint, GLsizei, GLboolean, const void*)>(set)(
        program, location, 1, GL_FALSE, value.data());
  } else {
    reinterpret_cast<void (*)(GLuint, GLint, GLsizei, const void*)>(set)(program, location, 1,
                                                                         value.data());
  }
}

void UniformCopier::copy() const {
  for (const auto& [type, from, to] : uniforms_) {
    const UniformValue value = read_uniform(original_, from, type);
    // ES lets nobody set an image's unit. The shader's own is right then.
    if (!suffix_of(type).empty() || read_uniform(variant_, to, type) != value)
      write_uniform(variant_, to, type, value);
  }
  for (const auto& [from, to] : blocks_) {
    const GLint binding = from.get(GL_BUFFER_BINDING);
    if (binding == to.get(GL_BUFFER_BINDING)) continue;
    (to.kind == GL_UNIFORM_BLOCK ? gl.UniformBlockBinding : gl.ShaderStorageBlockBinding)(
        variant_, to.index, binding);
  }
}

}  // namespace shaderprobe::opengl
