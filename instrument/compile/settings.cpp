#include "instrument/compile/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "instrument/error.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"
#include "instrument/values/value.h"

namespace shaderprobe {
namespace {

constexpr size_t kMaxSetScalars = 1024;

/// A constant, a variable or a part of one.
struct NamedPart {
  ScalarSetting place;
  Id type = 0;
};

uint32_t count_parts(const Module& module, const Instruction& type) {
  if (type.op() == Op::OpTypeStruct) return type.size() - 2;
  if (type.op() == Op::OpTypeVector || type.op() == Op::OpTypeMatrix) return type[kElementCount];
  if (type.op() != Op::OpTypeArray) return 0;
  // A specialisation constant's default stands in for the pipeline's value.
  return module.definition(type[kElementCount])[kConstantValue];
}

NamedPart part_of(const Module& module, NamedPart whole, uint32_t index) {
  const Instruction& type = module.definition(whole.type);
  whole.type = type[type.op() == Op::OpTypeStruct ? size_t{2} + index : kElementType];
  whole.place.path.push_back(index);
  return whole;
}

std::optional<NamedPart> follow(const Module& module, NamedPart part,
                                std::span<const std::string> steps) {
  for (const std::string& step : steps) {
    const Instruction& type = module.definition(part.type);
    const uint32_t count = count_parts(module, type);
    uint32_t index = type.op() == Op::OpTypeStruct ? count : path_index(step).value_or(count);
    for (uint32_t member = 0; type.op() == Op::OpTypeStruct && member < count; ++member) {
      if (module.name(part.type, member) == step || step == fmt::format("_m{}", member))
        index = member;
    }
    if (index >= count) return std::nullopt;
    part = part_of(module, std::move(part), index);
  }
  return part;
}

bool is_uniform(const Module& module, const Instruction& variable) {
  const auto storage = static_cast<StorageClass>(variable[kVariableStorage]);
  return storage == StorageClass::PushConstant || storage == StorageClass::UniformConstant ||
         (storage == StorageClass::Uniform &&
          !module.decoration(module.pointee(variable.type()), spv::Decoration::BufferBlock));
}

std::vector<NamedPart> parts_called(const Module& module, const spirv::EntryPoint& entry,
                                    const std::string& name) {
  const std::vector<std::string> steps = split_path(name);
  const spirv::Behaviour behaviour = behaviour_of(module, entry);
  std::vector<NamedPart> found;
  for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
    const Instruction& in = module[position];
    const Id id = in.result();
    const bool is_variable =
        in.op() == Op::OpVariable && is_uniform(module, in) && behaviour.variables.contains(id);
    if (!is_variable && (id == 0 || !module.decoration(id, spv::Decoration::SpecId))) continue;
    const NamedPart root{{id}, is_variable ? module.pointee(in.type()) : in.type()};
    const bool is_block = module.decoration(root.type, spv::Decoration::Block).has_value();
    // RenderDoc calls a block that has no name of its own after its type, with `_var` added.
    const bool is_named = steps[0] == module.name(id) || steps[0] == fmt::format("_{}", id) ||
                          (is_block && (steps[0] == module.name(root.type) ||
                                        steps[0] == module.name(root.type) + "_var"));
    std::optional<NamedPart> part;
    if (is_named && !steps[0].empty()) part = follow(module, root, std::span(steps).subspan(1));
    if (!part && is_block) part = follow(module, root, steps);
    if (part) found.push_back(std::move(*part));
  }
  return found;
}

void add_scalars(const Module& module, const NamedPart& part, std::vector<NamedPart>& scalars) {
  const Instruction& type = module.definition(part.type);
  if (type.op() >= Op::OpTypeBool && type.op() <= Op::OpTypeFloat) return scalars.push_back(part);
  const uint32_t count = count_parts(module, type);
  if (count == 0) throw InputError("it is not made of numbers");
  for (uint32_t index = 0; index < count; ++index) {
    if (scalars.size() >= kMaxSetScalars || part.place.path.size() >= kMaxSetScalars)
      throw InputError(fmt::format("it has over {} numbers; name a part of it", kMaxSetScalars));
    add_scalars(module, part_of(module, part, index), scalars);
  }
}

/// The numbers in `1, 0.5`, `[1, 0.5]` or `vec2(1.0f, 0.5f)`.
std::vector<std::string> numbers_in(std::string text) {
  if (const size_t open = text.find('('); open != std::string::npos) text.erase(0, open);
  std::vector<std::string> numbers(1);
  for (const char letter : text) {
    if (std::string_view("()[]{}, \t").find(letter) == std::string_view::npos) {
      numbers.back() += letter;
    } else if (!numbers.back().empty()) {
      numbers.emplace_back();
    }
  }
  if (numbers.back().empty()) numbers.pop_back();
  return numbers;
}

template <class Number, class... Format>
std::optional<Number> parsed(std::string_view text, std::string_view suffixes, Format... format) {
  Number number{};
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, format...);
  const std::string_view rest(end, text.data() + text.size());
  const bool is_whole =
      rest.empty() || (rest.size() == 1 && suffixes.find(rest) != std::string_view::npos);
  return error == std::errc() && is_whole ? std::optional(number) : std::nullopt;
}

uint64_t bits_of(std::string_view text, const Instruction& type) {
  const std::string_view given = text;
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  if (text.starts_with('+')) text.remove_prefix(1);
  const uint32_t width = type.op() == Op::OpTypeBool ? 1 : type[kScalarBits];
  if (type.op() == Op::OpTypeFloat) {
    const std::optional<double> number = parsed<double>(text, "fF");
    if (!number) throw InputError(fmt::format("'{}' is not a number", given));
    if (width < 32) throw InputError("16-bit floats cannot be set");
    return width == 64 ? std::bit_cast<uint64_t>(*number)
                       : std::bit_cast<uint32_t>(static_cast<float>(*number));
  }
  const bool is_signed = type.op() == Op::OpTypeInt && type[kIntSignedness] != 0;
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x");
  const std::optional<uint64_t> size =
      parsed<uint64_t>(text.substr(is_hex ? 2 : 0), "uU", is_hex ? 16 : 10);
  const uint64_t largest = ~uint64_t{0} >> (64 - std::clamp(width, 1U, 64U)) >> (is_signed ? 1 : 0);
  if (!size || *size > (!is_negative ? largest : is_signed ? largest + 1 : 0)) {
    throw InputError(type.op() == Op::OpTypeBool
                         ? fmt::format("'{}' is neither true nor false", given)
                         : fmt::format("'{}' is not {} integer of {} bits", given,
                                       is_signed ? "a signed" : "an unsigned", width));
  }
  const uint64_t bits = is_negative ? 0 - *size : *size;
  return width == 64 ? bits : bits & UINT32_MAX;
}

}  // namespace

ScalarSettings find_setting(const Module& module, const spirv::EntryPoint& entry,
                            const std::string& name, const std::string& value) {
  const std::vector<NamedPart> parts = parts_called(module, entry, name);
  if (parts.empty()) return {};
  if (parts.size() > 1) {
    std::vector<std::string> names;
    for (const NamedPart& part : parts) {
      const Id root = part.place.root;
      std::string block = module.name(root);
      if (block.empty()) block = module.name(module.pointee(module.type_of(root)));
      names.push_back(fmt::format("{}.{}", block.empty() ? fmt::format("_{}", root) : block, name));
    }
    throw InputError(fmt::format("it may be {}", fmt::join(names, " or ")));
  }
  std::vector<NamedPart> scalars;
  add_scalars(module, parts[0], scalars);
  const std::vector<std::string> numbers = numbers_in(value);
  // In GLSL, one number would make a diagonal matrix.
  const bool may_fill = module.definition(parts[0].type).op() != Op::OpTypeMatrix;
  if (numbers.size() != scalars.size() && (numbers.size() != 1 || !may_fill))
    throw InputError(fmt::format("it has {} number{}, not {}", scalars.size(),
                                 scalars.size() == 1 ? "" : "s", numbers.size()));
  ScalarSettings settings;
  for (size_t i = 0; i < scalars.size(); ++i)
    settings.emplace_back(scalars[i].place).bits =
        bits_of(numbers[i % numbers.size()], module.definition(scalars[i].type));
  return settings;
}

bool is_made_up(std::string_view name) {
  name.remove_prefix(name.starts_with("_m") ? 2 : name.starts_with('_') ? 1 : name.size());
  return !name.empty() && name[0] >= '0' && name[0] <= '9';
}

}  // namespace shaderprobe
