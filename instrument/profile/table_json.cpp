#include "instrument/profile/table_json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/source/source_json.h"

namespace shaderprobe {
namespace {

std::string terms_text(const Terms& terms) {
  std::string text;
  for (const Term& term : terms)
    text += fmt::format("{}[{},{}]", text.empty() ? "" : ",", term.counter, term.weight);
  return "[" + text + "]";
}

}  // namespace

void write_profile_table_json(std::ostream& out, const ProfileTable& table, const Json& head) {
  Json json = head;
  json.update(source_to_json(table.source));
  const LocationFields at(table.source);
  out << opened(json);
  write_list(out, "regions", table.regions, [&](const Region& region) {
    return fmt::format(R"({{"kind":"{}","name":{}{}{},"entries":{},"instructions":{}}})",
                       kRegionKindNames[static_cast<size_t>(region.kind)], json_string(region.name),
                       at(region.location), index_field("parent", region.parent),
                       terms_text(region.entries), terms_text(region.instructions));
  });
  write_list(out << ',', "lines", table.lines, [&](const LineCounter& line) {
    return fmt::format(R"({{"counter":{},"copy":{}{}}})", line.counter, line.copy,
                       at(line.location));
  });
  write_list(out << ',', "branches", table.branches, [&](const BranchCounter& branch) {
    return fmt::format(R"({{"counter":{}{}{}}})", branch.counter,
                       index_field("taken", branch.taken), at(branch.location));
  });
  write_list(out << ',', "derived", table.derived, [&](const DerivedCounter& each) {
    return fmt::format(R"({{"counter":{},"terms":{}}})", each.counter, terms_text(each.terms));
  });
  out << "}\n";
}

}  // namespace shaderprobe
