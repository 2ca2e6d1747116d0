#pragma once

// nlohmann casts any number to the integer that is asked for, which is undefined for one such as
// 1e308. This has it refuse those. Every file that reads JSON gets it, through value_json.h.

#include <cstdint>
#include <limits>
#include <nlohmann/json_fwd.hpp>

namespace shaderprobe {

template <class Integer>
struct CheckedInteger {
  template <class Json>
  static void to_json(Json& json, Integer value) {
    json = Json(std::numeric_limits<Integer>::is_signed ? Json::value_t::number_integer
                                                        : Json::value_t::number_unsigned);
    if constexpr (std::numeric_limits<Integer>::is_signed) {
      json.template get_ref<int64_t&>() = value;
    } else {
      json.template get_ref<uint64_t&>() = value;
    }
  }

  template <class Json>
  static void from_json(const Json& json, Integer& value) {
    if (json.is_number_unsigned()) {
      value = static_cast<Integer>(json.template get_ref<const uint64_t&>());
    } else if (json.is_number_integer()) {
      value = static_cast<Integer>(json.template get_ref<const int64_t&>());
    } else if (const auto number = json.template get<double>();
               number >= static_cast<double>(std::numeric_limits<Integer>::min()) &&
               number < static_cast<double>(std::numeric_limits<Integer>::max())) {
      value = static_cast<Integer>(number);
    } else {
      throw Json::out_of_range::create(406, json.dump() + " is out of range", &json);
    }
  }
};

}  // namespace shaderprobe

template <>
struct nlohmann::adl_serializer<int32_t> : shaderprobe::CheckedInteger<int32_t> {};
template <>
struct nlohmann::adl_serializer<uint32_t> : shaderprobe::CheckedInteger<uint32_t> {};
template <>
struct nlohmann::adl_serializer<int64_t> : shaderprobe::CheckedInteger<int64_t> {};
template <>
struct nlohmann::adl_serializer<uint64_t> : shaderprobe::CheckedInteger<uint64_t> {};
