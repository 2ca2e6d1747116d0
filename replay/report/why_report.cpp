#include "replay/report/why_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/source/source_json.h"
#include "replay/analysis/invocation_id.h"
#include "replay/report/advice_text.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kShownSources = 6, kShownStatements = 6, kShownOtherReads = 2;

const Source& source_of(const WhyLink& link) {
  return link.invocation->invocation.steps.table().source;
}

std::string invocation_words(const WhyLink& link) {
  return fmt::format(
      "--event {} {}", link.event,
      fmt::join(options_of(InvocationId::of(link.invocation->invocation).selection()), " "));
}

/// Empty if there is nothing more to ask about it.
std::string command_for(const WhySource& source, const WhyLink& link, const std::string& capture) {
  if (!source.vertices.empty() && !source.varying.empty()) {
    return fmt::format("shaderprobe why {} --event {} --vertex {} --instance {} --var {}", capture,
                       link.event, source.vertices[0][0], source.vertices[0][1],
                       shell_word(source.varying));
  }
  if (!source.written_by || !source.texel) return {};
  const Subimage& image = source.texel->image;
  std::string command =
      fmt::format("shaderprobe why {} --event {} --resource {} --pixel {},{}", capture,
                  *source.written_by, image.resource, source.texel->x, source.texel->y);
  for (const auto& [option, number] :
       {std::pair("mip", image.mip), {"layer", image.layer}, {"sample", image.sample}})
    command += number != 0 ? fmt::format(" --{} {}", option, number) : "";
  return command;
}

std::string origin_of(const WhySource& source, const Resources& resources) {
  std::string text = source.texel      ? texel_text(*source.texel, resources)
                     : source.resource ? resources.at(*source.resource).name
                                       : "";
  if (source.texel && !source.knows_mip) text += " or smaller";
  if (source.resource && source.offset) text += fmt::format(" at byte {}", *source.offset);
  if (source.written_by) text += fmt::format(", from event {}", *source.written_by);
  for (const auto& [vertex, instance] : source.vertices)
    text += fmt::format("{}{}", text.empty() ? "vertices " : ", ", vertex);
  return text;
}

std::string short_value(const WhySource& source) {
  constexpr size_t kLength = 48;
  const auto is_number = [](const Json& each) { return each.is_number(); };
  const bool are_numbers =
      source.value.is_number() ||
      (source.value.is_array() && std::ranges::all_of(source.value, is_number));
  const std::string text =
      !are_numbers ? source.value_text
                   : numbers_text(source.value.is_array() ? source.value.get<TexelValue>()
                                                          : TexelValue{source.value.get<double>()});
  return text.size() > kLength ? text.substr(0, kLength) + "..." : text;
}

std::string title_of(const WhyLink& link) {
  return fmt::format("event {}, a {}{}", link.event, link.kind,
                     link.shader.empty() ? "" : " with " + link.shader);
}

void write_sources(std::ostream& out, const WhyLink& link, const Resources& resources,
                   const WhyTextOptions& options) {
  Table table({"<it depends on", "<value", "weight", "<kind", "line", "<"});
  std::vector<std::string> commands;
  const size_t count =
      options.all ? link.sources.size() : std::min(link.sources.size(), kShownSources);
  for (const WhySource& source : std::span(link.sources).first(count)) {
    table.add({source.name, short_value(source), percent(source.weight, 1),
               std::string(kAccessKindNames[static_cast<size_t>(source.kind)]),
               source.location.known() ? std::to_string(source.location.line) : "",
               origin_of(source, resources)});
    const std::string command = command_for(source, link, options.capture_words);
    if (!command.empty()) commands.push_back(fmt::format("{}: {}", source.name, command));
  }
  if (count > 0) table.write(out << '\n');
  if (count < link.sources.size())
    out << fmt::format("... and {} more; --all shows them\n", link.sources.size() - count);
  for (const std::string& command : commands) out << "For " << printable(command) << '\n';
}

/// Those that read the first sources, and the last ones that weigh much.
std::vector<Location> telling_statements(const WhyLink& link) {
  std::set<Location> chosen;
  if (link.nan_location.known()) chosen.insert(link.nan_location);
  for (size_t i = 0; i < link.sources.size() && chosen.size() < kShownStatements / 2; ++i) {
    if (link.sources[i].location.known()) chosen.insert(link.sources[i].location);
  }
  const std::vector<Slice::Statement>& all = link.slice.statements;
  for (auto each = all.rbegin(); each != all.rend() && chosen.size() < kShownStatements; ++each) {
    if (each->weight >= 0.5) chosen.insert(each->location);
  }
  std::vector<Location> ordered;
  for (const Slice::Statement& statement : all) {
    if (chosen.contains(statement.location)) ordered.push_back(statement.location);
  }
  return ordered;
}

void write_statements(std::ostream& out, const WhyLink& link, bool all) {
  constexpr size_t kLength = 110;
  std::vector<Location> lines = telling_statements(link);
  if (all) lines.clear();
  for (const Slice::Statement& statement :
       all ? link.slice.statements : std::vector<Slice::Statement>())
    lines.push_back(statement.location);
  Table table(
      {"<statement", lines.size() < link.slice.statements.size()
                         ? fmt::format("<({} of {})", lines.size(), link.slice.statements.size())
                         : "<"});
  for (const Location at : lines)
    table.add({place_text(source_of(link), at),
               std::string(without_indent(source_of(link).text(at))
                               .substr(0, all ? std::string::npos : kLength))});
  if (!lines.empty()) table.write(out << '\n');
}

void write_cause(std::ostream& out, const WhyLink& link, const Resources& resources,
                 const WhyTextOptions& options) {
  out << "Cause: " << printable(title_of(link));
  if (!link.nan_operation.empty()) {
    out << printable(fmt::format(". A NaN begins at {}, in {} of {}",
                                 place_text(source_of(link), link.nan_location), link.nan_operation,
                                 numbers_text(link.slice.nan_operands)));
  }
  out << ".\n";
  write_sources(out, link, resources, options);
  if (!link.invocation) return;
  write_statements(out, link, options.all);
  out << printable(fmt::format("For all its values: shaderprobe trace {} {}", options.capture_words,
                               invocation_words(link)))
      << '\n';
}

void write_way(std::ostream& out, const Why& why, const Resources& resources,
               const std::string& capture) {
  Table table({"event", "<kind", "<writes", "<value", "<reading"});
  std::vector<std::string> others;
  for (auto link = why.chain.rbegin(); link != why.chain.rend(); ++link) {
    const auto followed = std::ranges::find_if(link->sources, &WhySource::is_followed);
    table.add({std::to_string(link->event), link->kind,
               link->texel ? texel_text(*link->texel, resources) : "", numbers_text(link->value),
               followed != link->sources.end() && link->invocation ? followed->name : ""});
    for (const auto& [event, share] : link->blended)
      others.push_back(
          fmt::format("Event {} is blended with event {}, and gives {} of that colour.", event,
                      link->event, percent(share, 1)));
    std::set<uint64_t> listed = {followed != link->sources.end() ? followed->resource.value_or(0)
                                                                 : 0};
    for (const WhySource& source :
         link != why.chain.rbegin() ? link->sources : std::vector<WhySource>()) {
      const std::string command = command_for(source, *link, capture);
      if (!command.empty() && source.weight > 0 && listed.size() <= kShownOtherReads &&
          listed.insert(source.resource.value_or(0)).second)
        others.push_back(fmt::format("Event {} also reads {} ({}): {}", link->event, source.name,
                                     percent(source.weight, 1), command));
    }
  }
  table.write(out << '\n');
  for (const std::string& line : others) out << printable(line) << '\n';
}

Json source_to_json(const WhySource& source, const WhyLink& link, const Resources& resources,
                    const std::string& capture) {
  Json json = {{"kind", kAccessKindNames[static_cast<size_t>(source.kind)]},
               {"name", source.name},
               {"value", source.value},
               {"weight", source.weight},
               {"written_by", source.written_by ? Json(*source.written_by) : Json()},
               {"followed", source.is_followed}};
  if (link.invocation) add_location(json, source_of(link), source.location);
  if (source.resource)
    json.update({{"resource", resources.at(*source.resource).name}, {"id", *source.resource}});
  if (source.texel) json.update(texel_to_json(*source.texel, resources));
  if (source.texel && !source.knows_mip) json["mip"] = nullptr;
  if (source.offset) json["offset"] = *source.offset;
  for (const auto& [vertex, instance] : source.vertices)
    json["vertices"].push_back({{"vertex", vertex}, {"instance", instance}});
  if (const std::string command = command_for(source, link, capture); !command.empty())
    json["command"] = command;
  return json;
}

Json link_to_json(const WhyLink& link, const Resources& resources, const std::string& capture) {
  Json json = {{"event", link.event}, {"kind", link.kind}, {"value", numbers_to_json(link.value)}};
  if (link.texel) json.update(texel_to_json(*link.texel, resources));
  json["statements"] = json["sources"] = json["blended"] = Json::array();
  for (const auto& [event, share] : link.blended)
    json["blended"].push_back({{"event", event}, {"share", share}});
  for (const WhySource& source : link.sources)
    json["sources"].push_back(source_to_json(source, link, resources, capture));
  if (!link.invocation) return json;
  json.update({{"shader", link.shader}, {"select", invocation_words(link)}});
  for (const auto& [location, weight] : link.slice.statements) {
    Json& statement = json["statements"].emplace_back(Json::object());
    add_location(statement, source_of(link), location);
    statement.update(
        {{"source", without_indent(source_of(link).text(location))}, {"weight", weight}});
  }
  if (link.nan_operation.empty()) return json;
  json["nan"] = {{"operation", link.nan_operation},
                 {"operands", numbers_to_json(link.slice.nan_operands)}};
  add_location(json["nan"], source_of(link), link.nan_location);
  return json;
}

}  // namespace

void write_why_text(std::ostream& out, const Why& why, const Resources& resources,
                    const WhyTextOptions& options) {
  if (why.chain.empty()) {
    out << printable(
               fmt::format("Nothing in the frame gives {} its value, {}: the frame began with it.",
                           texel_text(*why.texel, resources), numbers_text(why.value)))
        << '\n';
    return;
  }
  write_cause(out, why.chain.back(), resources, options);
  write_way(out, why, resources, options.capture_words);
}

Json why_to_json(const Why& why, const Resources& resources, const std::string& capture_words) {
  Json json = provenance_to_json(why.info, "why");
  if (why.texel) json.update(texel_to_json(*why.texel, resources));
  json["value"] = numbers_to_json(why.value);
  json["chain"] = Json::array();
  for (const WhyLink& link : why.chain)
    json["chain"].push_back(link_to_json(link, resources, capture_words));
  return json;
}

}  // namespace shaderprobe
