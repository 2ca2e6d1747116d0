#include "instrument/passes/word_origins.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Malformed modules may define ids in circles.
constexpr int kMaxMoves = 64;

class WordMoves {
 public:
  explicit WordMoves(Runtime& runtime) : module_(runtime.module), values_(runtime.values) {}

  /// Nothing if the instruction computes the word.
  std::optional<WordOrigin> source_of(const Instruction& in, uint32_t word) {
    switch (in.op()) {
      case Op::OpConstantTrue:
      case Op::OpConstantFalse:
        return WordOrigin{.word = in.op() == Op::OpConstantTrue ? 1U : 0U};
      case Op::OpConstant:
        if (module_.definition(in.type())[kScalarBits] != 32) return {};
        return WordOrigin{.word = in[kConstantValue]};
      case Op::OpCopyObject:
        return WordOrigin{in[kFirstOperand], word};
      case Op::OpConstantComposite:
      case Op::OpCompositeConstruct:
        return among(in.from(kFirstOperand), word);
      case Op::OpVectorShuffle:
        return shuffled(in, word);
      case Op::OpCompositeExtract: {
        const std::optional<uint32_t> offset =
            offset_in(in[kFirstOperand], in.from(kSecondOperand));
        return offset ? std::optional(WordOrigin{in[kFirstOperand], *offset + word}) : std::nullopt;
      }
      case Op::OpCompositeInsert: {
        const std::optional<uint32_t> offset =
            offset_in(in[kSecondOperand], in.from(kSecondOperand + 1));
        if (!offset) return {};
        const bool is_new = word - *offset < words_of(in[kFirstOperand]);
        return is_new ? WordOrigin{in[kFirstOperand], word - *offset}
                      : WordOrigin{in[kSecondOperand], word};
      }
      default:
        return {};
    }
  }

 private:
  uint32_t words_of(Id value) {
    const Id type = module_.type_of(value);
    return type == 0 ? 0 : values_.words(type);
  }

  /// The word of several values that follow each other.
  std::optional<WordOrigin> among(std::span<const Id> parts, uint32_t word) {
    for (const Id part : parts) {
      const uint32_t words = words_of(part);
      if (words == 0) return {};
      if (word < words) return WordOrigin{part, word};
      word -= words;
    }
    return {};
  }

  std::optional<WordOrigin> shuffled(const Instruction& in, uint32_t word) {
    const std::span<const uint32_t> components = in.from(kSecondOperand + 1);
    // Only components of one word are followed. One that is undefined lies in neither vector.
    if (words_of(in.result()) != components.size() || word >= components.size()) return {};
    return among(in.from(kFirstOperand).first(2), components[word]);
  }

  std::optional<uint32_t> offset_in(Id whole, std::span<const uint32_t> path) {
    if (words_of(whole) == 0) return {};
    Part part{values_.type(module_.type_of(whole))};
    for (const uint32_t index : path) {
      if (index >= values_.types()[part.type].part_count()) return {};
      part = part_of(values_.types(), part, index);
    }
    return part.offset;
  }

  const Module& module_;
  ValueWords& values_;
};

}  // namespace

WordOrigin origin_of(Runtime& runtime, WordOrigin word) {
  WordMoves moves(runtime);
  for (int i = 0; i < kMaxMoves && word.value != 0; ++i) {
    const auto source = moves.source_of(runtime.module.definition(word.value), word.word);
    if (!source) break;
    word = *source;
  }
  return word;
}

}  // namespace shaderprobe
