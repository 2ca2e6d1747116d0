#pragma once

// Each reader takes any bytes, and uses what it reads as the commands and the panel would.

#include <string_view>
#include <vector>

#include "instrument/trace/trace.h"

namespace shaderprobe::fuzz {

struct Reader {
  enum class Shape : uint8_t { Bytes, Words, Spirv, Json };

  std::string_view name;
  Shape shape;
  void (*read)(std::string_view input);

  /// False if the input was refused with an error that a user would be shown. Anything else that
  /// is thrown is a fault.
  bool accepts(std::string_view input) const;
};

/// Throws std::invalid_argument.
const Reader& reader_named(std::string_view name);

void read_spirv(std::string_view input);
void read_debug_info(std::string_view input);
void read_records(std::string_view input);
void read_printf(std::string_view input);
void read_results(std::string_view input);
void read_worker_message(std::string_view input);

/// Steps through it, prints it and compares it.
void use_trace(const Trace& trace);
std::vector<uint32_t> words_of(std::string_view input);

}  // namespace shaderprobe::fuzz
