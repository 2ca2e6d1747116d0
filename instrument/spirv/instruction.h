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

  /// Takes words 1 and 2 for its type and its result, which our headers do not know of.
  void assume_result() {
    type_ = (*this)[1];
    result_ = (*this)[2];
  }

  /// 0 if there is none.
  Id result() const { return result_; }
  Id type() const { return type_; }

 private:
  std::span<const uint32_t> words_;
  Id result_ = 0;
  Id type_ = 0;
};

// Newer than Debian 12's headers.
/// It differs from OpExtInst only in allowing forward references.
inline constexpr Op kOpExtInstWithForwardRefs = static_cast<Op>(4433);
inline constexpr Op kOpTypeUntypedPointer = static_cast<Op>(4417);
inline constexpr Op kOpUntypedVariable = static_cast<Op>(4418);
inline constexpr Op kOpUntypedAccessChain = static_cast<Op>(4419);
inline constexpr Op kOpUntypedInBoundsAccessChain = static_cast<Op>(4420);
inline constexpr Op kOpUntypedArrayLength = static_cast<Op>(4425);
inline constexpr Op kOpTypeCooperativeMatrix = static_cast<Op>(4456);
inline constexpr Op kOpConstantCompositeReplicate = static_cast<Op>(4461);
inline constexpr Op kOpTypeBuffer = static_cast<Op>(5115);
/// A vector whose length is a constant's id.
inline constexpr Op kOpTypeVectorId = static_cast<Op>(5288);

bool is_type(Op op);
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
