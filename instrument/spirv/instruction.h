#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace shaderprobe::spirv {

using Id = uint32_t;
using Words = std::vector<uint32_t>;
using spv::Op;

/// A view of one instruction's words. Word 0 holds the opcode, as in the specification's tables.
/// Words past the end read as 0, which is no id, so a short instruction cannot cause a bad read.
class Instruction {
 public:
  Instruction() = default;
  explicit Instruction(std::span<const uint32_t> words);

  Op op() const { return static_cast<Op>((*this)[0] & spv::OpCodeMask); }
  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  uint32_t operator[](size_t word) const { return word < words_.size() ? words_[word] : 0; }
  std::span<const uint32_t> from(size_t word) const {
    return words_.subspan(word < words_.size() ? word : words_.size());
  }
  std::string string_at(size_t word) const;

  /// 0 if there is none, or if the opcode is newer than our headers.
  Id result() const { return result_; }
  Id type() const { return type_; }

 private:
  std::span<const uint32_t> words_;
  Id result_ = 0;
  Id type_ = 0;
};

/// Newer than our headers; it differs from OpExtInst only in allowing forward references.
inline constexpr Op kOpExtInstWithForwardRefs = static_cast<Op>(4433);

/// Whether the invocation's writes stop here, without a return from its entry point.
bool ends_invocation(Op op);
bool is_discard(Op op);
/// The word of a ray's launch or a callable's call that points to its payload, or else 0.
uint32_t payload_operand(Op op);
bool is_return(Op op);

Words string_words(std::string_view text);

template <class Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

/// Appends an instruction to `out`.
void append(Words& out, Op op, std::span<const uint32_t> operands);
inline void append(Words& out, Op op, std::initializer_list<uint32_t> operands) {
  append(out, op, std::span(operands.begin(), operands.size()));
}

inline void extend(Words& out, std::span<const uint32_t> more) {
  out.insert(out.end(), more.begin(), more.end());
}

}  // namespace shaderprobe::spirv
