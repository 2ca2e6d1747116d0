#include "capture/opengl/records.h"

namespace shaderprobe::opengl {
namespace {

constexpr GLsizeiptr kWord = 4;

}  // namespace

void Records::prepare(uint32_t words, const std::vector<layer::Upload>& uploads) {
  static const layer::Words zeros(1U << 18);
  const Borrowed bound(GL_COPY_WRITE_BUFFER, records_);
  forget_errors();
  if (words != words_) gl.BufferData(GL_COPY_WRITE_BUFFER, words * kWord, nullptr, GL_DYNAMIC_COPY);
  words_ = words;
  const auto put = [](GLintptr offset, const uint32_t* first, GLsizeiptr count) {
    gl.BufferSubData(GL_COPY_WRITE_BUFFER, offset * kWord, count * kWord, first);
  };
  for (GLintptr done = 0; done < words; done += std::ssize(zeros))
    put(done, zeros.data(), std::min(std::ssize(zeros), words - done));
  for (const layer::Upload& upload : uploads)
    put(upload.offset, upload.words.data(), std::ssize(upload.words));
  check("fill the record buffer");
}

/// Through a second buffer, since a driver moves one that is mapped into the host's memory.
layer::Words Records::read(const std::vector<layer::Range>& ranges) {
  GLsizeiptr total = 0;
  for (const layer::Range& range : ranges) total += range.words;
  if (total == 0) return {};
  const Borrowed from(GL_COPY_READ_BUFFER, records_);
  const Borrowed to(GL_COPY_WRITE_BUFFER, staging_);
  forget_errors();
  gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
  gl.BufferData(GL_COPY_WRITE_BUFFER, total * kWord, nullptr, GL_STREAM_READ);
  GLintptr done = 0;
  for (const auto& [offset, words] : ranges) {
    gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset * kWord, done * kWord,
                         words * kWord);
    done += words;
  }
  check("copy the records");
  const auto* first = static_cast<const uint32_t*>(
      gl.MapBufferRange(GL_COPY_WRITE_BUFFER, 0, total * kWord, GL_MAP_READ_BIT));
  if (first == nullptr) throw std::runtime_error("OpenGL could not map the records");
  layer::Words words(first, first + total);
  gl.UnmapBuffer(GL_COPY_WRITE_BUFFER);
  return words;
}

void Records::Binding::show(uint32_t slot) const {
  gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, before_.index, records_.records_, slot * kWord,
                     (records_.words_ - slot) * kWord);
}

}  // namespace shaderprobe::opengl
