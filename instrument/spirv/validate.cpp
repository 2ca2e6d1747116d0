#include "instrument/spirv/validate.h"

#include <spirv-tools/libspirv.hpp>

namespace shaderprobe::spirv {

Validation validate(const Words& words) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string message;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) {
        if (message.empty()) message = text;
      });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetFriendlyNames(false);
  if (tools.Validate(words.data(), words.size(), options)) return {Validation::Verdict::Valid, ""};
  const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  const bool parses = spvBinaryParse(context.CContext(), nullptr, words.data(), words.size(),
                                     nullptr, nullptr, nullptr) == SPV_SUCCESS;
  return {parses ? Validation::Verdict::Invalid : Validation::Verdict::Unvalidated, message};
}

}  // namespace shaderprobe::spirv
