#include "instrument/slice/recorded_steps.h"

#include "instrument/passes/value_words.h"

namespace shaderprobe {

RecordedSteps::RecordedSteps(const Invocation& invocation) : steps_(invocation.steps) {
  std::map<std::pair<uint32_t, StepKind>, const Site*> first_sites;
  steps_.for_each([&](uint32_t index, const Step& step) {
    const Site& site = step.site();
    if (site.kind == StepKind::Input && site.instruction == kNone) inputs_.push_back(index);
    // An instruction may write several variables. Only the first is kept, so that each run has one.
    const std::pair key(site.instruction, site.kind);
    if (site.is_argument) arguments_[{site.instruction, site.name}].push_back(index);
    if (site.kind >= StepKind::Exit && !site.is_argument &&
        first_sites.try_emplace(key, &site).first->second == &site)
      pending_[key].push_back(index);
  });
}

uint32_t RecordedSteps::take(uint32_t position, StepKind kind) {
  const auto found = pending_.find({position, kind});
  if (found == pending_.end() || found->second.empty()) return kNone;
  const uint32_t step = found->second.front();
  found->second.pop_front();
  return step;
}

uint32_t RecordedSteps::take_argument(uint32_t call, const std::string& name) {
  std::deque<uint32_t>& left = arguments_[{call, name}];
  if (left.empty()) return kNone;
  const uint32_t step = left.front();
  left.pop_front();
  return step;
}

uint32_t RecordedSteps::input(const spirv::Module& module, spirv::Id variable) const {
  const auto location = module.decoration(variable, spv::Decoration::Location);
  const auto built_in = module.decoration(variable, spv::Decoration::BuiltIn);
  uint32_t found = kNone;
  for (const uint32_t index : inputs_) {
    const Site& site = steps_[index].site();
    if (site.name == module.name(variable)) return index;
    const bool fits = built_in ? !site.built_in.empty() && site.built_in == built_in_name(*built_in)
                               : location && site.interface_location == location;
    // Several may share a location, each with some of its components.
    if (fits && found != kNone) return kNone;
    if (fits) found = index;
  }
  return found;
}

std::vector<std::optional<double>> RecordedSteps::scalars(const Value& value) const {
  std::vector<std::optional<double>> numbers;
  if (!value.exists()) return numbers;
  const TypeTable& types = steps_.table().types;
  const auto number = [](auto scalar) -> double {
    if constexpr (std::is_floating_point_v<decltype(scalar)>)
      return scalar;
    else
      return static_cast<uint32_t>(scalar);
  };
  for_each_scalar(types, {value.type}, [&](Part part) {
    numbers.push_back(value.is_set(part)
                          ? std::optional(std::visit(number, value.scalar(types, part)))
                          : std::nullopt);
  });
  return numbers;
}

}  // namespace shaderprobe
