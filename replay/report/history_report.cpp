#include "replay/report/history_report.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

std::string blend_note(const Json& blend) {
  const std::string mask = blend.at("write_mask");
  std::string masked = mask == "RGBA" ? "" : mask.empty() ? ", masked" : ", only " + mask;
  if (blend.at("enabled") == false) return masked;
  const Json& color = blend.at("color");
  return fmt::format(", blended by {}({}, {}){}", color.at("operation").get<std::string>(),
                     color.at("source").get<std::string>(),
                     color.at("destination").get<std::string>(), masked);
}

TexelValue output_of(const TexelWrite& write) {
  if (write.shown() != nullptr)
    return write.location ? write.shown()->output : TexelValue{write.shown()->depth};
  TexelValue stored;
  for (const uint32_t node : write.store ? write.store->nodes : FlowNodes())
    stored.push_back(write.store->invocation->flow.nodes[node].value.value_or(NAN));
  return stored;
}

Json rejection_to_json(const std::string& rejected) {
  return rejected.empty() ? Json() : Json(rejected);
}

Json write_to_json(const TexelWrite& write, const Resources& resources) {
  Json json = {{"event", write.event},
               {"kind", write.kind},
               {"before", numbers_to_json(write.before)},
               {"after", numbers_to_json(write.after)},
               {"rejected", rejection_to_json(write.rejected())}};
  if (write.shown() != nullptr || write.store) json["output"] = numbers_to_json(output_of(write));
  if (!write.blend.is_null()) json["blend"] = write.blend;
  for (const TexelWrite::Fragment& fragment : write.fragments) {
    json["fragments"].push_back({{"output", numbers_to_json(fragment.output)},
                                 {"depth", number_to_json(static_cast<float>(fragment.depth))},
                                 {"rejected", rejection_to_json(fragment.rejected)}});
  }
  if (const auto& test = write.depth_test) {
    json["depth_test"] = {{"compare", test->compare},
                          {"against", number_to_json(static_cast<float>(test->against))},
                          {"written_by", test->written_by ? Json(*test->written_by) : Json()}};
  }
  if (write.source) json["source"] = texel_to_json(*write.source, resources);
  return json;
}

}  // namespace

std::string account_of(const TexelWrite& write, const Resources& resources) {
  if (write.source) return "from " + texel_text(*write.source, resources);
  if (write.store) return "stored by " + describe(write.store->invocation->invocation);
  if (write.shown() == nullptr) return {};
  const std::string count =
      write.fragments.size() > 1 ? fmt::format(" (of {} fragments)", write.fragments.size()) : "";
  if (write.rejected() == "discard") return "discarded" + count;
  if (const auto& test = write.depth_test) {
    return fmt::format("failed the depth test{}: {:.7g} is not {} {:.7g}, {}", count,
                       write.shown()->depth, test->compare, test->against,
                       test->written_by ? fmt::format("which event {} wrote", *test->written_by)
                                        : "with which the frame began");
  }
  if (!write.rejected().empty()) return "failed the stencil test" + count;
  return "output " + numbers_text(output_of(write)) + count +
         (write.blend.is_null() ? "" : blend_note(write.blend));
}

std::string texel_text(const Texel& texel, const Resources& resources) {
  const Resource& resource = resources.at(texel.image.resource);
  std::string text = fmt::format("{} at {},{}", resource.name, texel.x, texel.y);
  if (resource.mips > 1) text += fmt::format(", mip {}", texel.image.mip);
  if (resource.size_at(0)[2] > 1) text += fmt::format(", layer {}", texel.image.layer);
  if (resource.samples > 1) text += fmt::format(", sample {}", texel.image.sample);
  return text;
}

Json texel_to_json(const Texel& texel, const Resources& resources) {
  return {{"resource", resources.at(texel.image.resource).name},
          {"id", texel.image.resource},
          {"pixel", {texel.x, texel.y}},
          {"mip", texel.image.mip},
          {"layer", texel.image.layer},
          {"sample", texel.image.sample}};
}

std::string numbers_text(const TexelValue& value) {
  std::vector<std::string> parts;
  for (const double number : value)
    parts.push_back(std::isnan(number)             ? "nan"
                    : number == std::trunc(number) ? fmt::format("{:.10g}", number)
                                                   : fmt::format("{:.4g}", number));
  return parts.empty()       ? "?"
         : parts.size() == 1 ? parts[0]
                             : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

Json numbers_to_json(const TexelValue& value) {
  Json list = Json::array();
  for (const double number : value)
    list.push_back(static_cast<float>(number) == number ? number_to_json(static_cast<float>(number))
                                                        : number_to_json(number));
  return list;
}

void write_history_text(std::ostream& out, const History& history, const Resources& resources) {
  out << printable(texel_text(history.texel, resources));
  if (history.writes.empty()) {
    out << ": nothing in the frame writes to it\n";
    return;
  }
  out << ", " << resources.at(history.texel.image.resource).format << ", begins as "
      << numbers_text(history.writes[0].before) << "\n\n";
  Table table({"event", "<kind", "<after", "<"});
  for (const TexelWrite& write : history.writes)
    table.add({std::to_string(write.event), write.kind,
               write.rejected().empty() ? numbers_text(write.after) : "",
               account_of(write, resources)});
  table.write(out);
}

Json history_to_json(const History& history, const Resources& resources) {
  Json json = provenance_to_json(history.info, "history");
  json.update(texel_to_json(history.texel, resources));
  json["writes"] = Json::array();
  for (const TexelWrite& write : history.writes)
    json["writes"].push_back(write_to_json(write, resources));
  return json;
}

}  // namespace shaderprobe
