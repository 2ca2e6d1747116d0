#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace shaderprobe {

/// For an index into a table, where there is no entry.
inline constexpr uint32_t kNone = ~0U;

using TypeId = uint32_t;

enum class TypeKind : uint8_t { Bool, Int, Uint, Float, Address, Vector, Matrix, Array, Struct };

/// The layout of a value in records: its scalars in order, two words for each of 64 bits and one
/// for each of the others. Narrow integers are widened by their sign, and halves to floats.
struct Type {
  struct Member {
    std::string name;
    TypeId type;
  };

  TypeKind kind = TypeKind::Bool;
  std::string name;  ///< As the source that is shown spells it.
  uint32_t bits = 0;
  TypeId element = kNone;
  uint32_t count = 0;  ///< Of components, columns or elements.
  std::vector<Member> members;
  uint32_t words = 0;

  bool is_scalar() const { return kind < TypeKind::Vector; }
  uint32_t part_count() const {
    return kind == TypeKind::Struct ? static_cast<uint32_t>(members.size()) : count;
  }
};

/// A type's parts come before it.
using TypeTable = std::vector<Type>;

inline constexpr uint32_t kMaxTypeWords = 1U << 16;
inline constexpr uint32_t kMaxTypeDepth = 64;

/// A value inside another.
struct Part {
  TypeId type;
  uint32_t offset = 0;  ///< In words.
};

Part part_of(const TypeTable& types, Part whole, uint32_t index);
/// `.x`, `.member` or `[3]`.
std::string part_name(const Type& whole, uint32_t index);
void for_each_scalar(const TypeTable& types, Part whole, const std::function<void(Part)>& visit);

/// `a[3].x` as `a`, `3` and `x`. An index that is left out, as in `a[]`, is an empty string.
std::vector<std::string> split_path(std::string_view path);
/// The number that a step of a path stands for: its digits, or a component such as `y` or `g`.
std::optional<uint32_t> path_index(std::string_view step);
/// Follows the steps of a path from `first` on into a value.
std::optional<Part> find_part(const TypeTable& types, TypeId whole,
                              const std::vector<std::string>& path, size_t first);

/// Floats of up to 32 bits are `float`, so that they print with their own precision.
using Scalar = std::variant<bool, int64_t, uint64_t, float, double>;

struct Value {
  TypeId type = kNone;
  std::vector<uint32_t> words;
  /// By word, or empty: the parts that the shader has not written, whose words mean nothing.
  std::vector<bool> unset;

  bool exists() const { return type != kNone; }
  bool is_set(Part part) const { return unset.empty() || !unset[part.offset]; }
  Scalar scalar(const TypeTable& types, Part part) const;
  Value extract(const TypeTable& types, Part part) const;
  /// Compares bits, and only of what is set.
  bool same_as(const Value& other) const;
};

/// From a mask of the words that are set, followed by at most 32 words.
Value masked_value(const TypeTable& types, TypeId type, std::span<const uint32_t> words);

/// As in `{1.5, 2, ?}`, with the fewest digits that identify each number.
std::string to_text(const TypeTable& types, const Value& value);

}  // namespace shaderprobe
