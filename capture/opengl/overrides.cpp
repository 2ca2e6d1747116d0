#include "capture/opengl/overrides.h"

#include <algorithm>
#include <cstring>

#include "capture/opengl/bindings.h"
#include "capture/opengl/uniforms.h"

namespace shaderprobe::opengl {
namespace {

/// A driver lists an array of basic types once, under its first element's name.
struct Element {
  std::string listed_name;
  GLint index = 0;
};

Element element_of(const std::string& name) {
  if (!name.ends_with(']')) return {name};
  const size_t open = name.rfind('[');
  return {name.substr(0, open) + "[0]", std::stoi(name.substr(open + 1))};
}

std::optional<Resource> find_resource(GLuint program, GLenum kind, const std::string& name) {
  const GLuint index = gl.GetProgramResourceIndex(program, kind, name.c_str());
  return index == GL_INVALID_INDEX ? std::nullopt : std::optional(Resource{program, kind, index});
}

class Overriding {
 public:
  Overriding() = default;
  Overriding(const Overriding&) = delete;
  ~Overriding() {
    for (const auto& [place, old] : uniforms_)
      write_uniform(place.first, place.second, old.first, old.second);
    bindings_.clear();
    for (const auto& [binding, copy] : copies_) gl.DeleteBuffers(1, &copy);
  }

  void set_loose(GLuint program, const UniformOverride& wanted) {
    const std::optional<Resource> uniform =
        find_resource(program, GL_UNIFORM, element_of(wanted.name).listed_name);
    const GLint location = gl.GetUniformLocation(program, wanted.name.c_str());
    if (!uniform || location < 0) return;
    const GLenum type = uniform->get(GL_TYPE);
    UniformValue value = read_uniform(program, location, type);
    uniforms_.try_emplace({program, location}, type, value);
    const size_t offset = size_t{wanted.column * wanted.rows + wanted.row} * wanted.bytes;
    std::memcpy(reinterpret_cast<char*>(value.data()) + offset, &wanted.bits, wanted.bytes);
    write_uniform(program, location, type, value);
  }

  void set_in_block(GLuint program, const UniformOverride& wanted) {
    const Element element = element_of(wanted.name);
    // A block's name is in front of its members' only if it has an instance name.
    const std::string prefix = wanted.block.substr(0, wanted.block.find('[')) + '.';
    std::optional<Resource> member =
        find_resource(program, GL_UNIFORM, prefix + element.listed_name);
    if (!member) member = find_resource(program, GL_UNIFORM, element.listed_name);
    const std::optional<Resource> block = find_resource(program, GL_UNIFORM_BLOCK, wanted.block);
    if (!member || !block) return;
    const bool by_rows = member->get(GL_IS_ROW_MAJOR) != 0;
    const GLintptr offset =
        member->get(GL_OFFSET) + GLintptr{element.index} * member->get(GL_ARRAY_STRIDE) +
        GLintptr{by_rows ? wanted.row : wanted.column} * member->get(GL_MATRIX_STRIDE) +
        GLintptr{by_rows ? wanted.column : wanted.row} * wanted.bytes;
    const Borrowed bound(GL_COPY_WRITE_BUFFER, copy_of(*block));
    gl.BufferSubData(GL_COPY_WRITE_BUFFER, offset, wanted.bytes, &wanted.bits);
  }

 private:
  GLuint& copy_of(const Resource& block) {
    const GLuint index = block.get(GL_BUFFER_BINDING);
    GLuint& copy = copies_[index];
    if (copy != 0) return copy;
    const SavedBinding& own = bindings_.try_emplace(index, GL_UNIFORM_BUFFER, index).first->second;
    const Borrowed to(GL_COPY_WRITE_BUFFER, copy);
    const GLint64 size = block.get(GL_BUFFER_DATA_SIZE);
    gl.BufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STATIC_DRAW);
    if (GLuint source = own.buffer; source != 0) {
      const Borrowed from(GL_COPY_READ_BUFFER, source);
      GLint64 whole = 0;
      gl.GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &whole);
      gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, own.start, 0,
                           std::min(size, whole - own.start));
    }
    gl.BindBufferBase(GL_UNIFORM_BUFFER, index, copy);
    gl.BindBuffer(GL_UNIFORM_BUFFER, own.general);
    return copy;
  }

  /// By program and location: the type and the value before.
  std::map<std::pair<GLuint, GLint>, std::pair<GLenum, UniformValue>> uniforms_;
  // By binding.
  std::map<GLuint, SavedBinding> bindings_;
  std::map<GLuint, GLuint> copies_;
};

}  // namespace

void with_overrides(const std::vector<UniformOverride>& overrides,
                    const std::multimap<uint64_t, GLuint>& programs_by_module,
                    const std::function<void()>& draw) {
  Overriding overriding;
  forget_errors();
  for (const UniformOverride& wanted : overrides) {
    for (auto [at, end] = programs_by_module.equal_range(wanted.module); at != end; ++at)
      wanted.block.empty() ? overriding.set_loose(at->second, wanted)
                           : overriding.set_in_block(at->second, wanted);
  }
  check("set a uniform");
  draw();
}

}  // namespace shaderprobe::opengl
