#include "instrument/trace/trace_json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "instrument/source/source_json.h"

namespace shaderprobe {
namespace {

/// The JSON text of sites, without the closing brace.
class SiteFields {
 public:
  explicit SiteFields(const SiteTable& table) : at_(table.source) {
    std::map<std::string_view, TypeId> firsts;
    for (const Type& type : table.types) {
      // A reader takes the first type of that name, unless told otherwise.
      const auto id = static_cast<TypeId>(types_.size());
      const bool is_first = firsts.emplace(type.name, id).second;
      types_.push_back(",\"type\":" + json_string(type.name) +
                       index_field("type_index", is_first ? kNone : id));
    }
  }

  std::string type(TypeId id) const { return id == kNone ? "" : types_[id]; }
  std::string location(Location at) const { return at_(at); }

  std::string operator()(const Site& site, const std::string& name) const {
    std::string text = "{\"kind\":\"";
    text.reserve(192);
    text.append(kStepKindNames[static_cast<size_t>(site.kind)]) += '"';
    if (!name.empty()) text.append(",\"name\":") += json_string(name);
    text.append(type(site.type)) += at_(site.location);
    text.append(index_field("scope", site.scope)) += index_field("variable", site.variable);
    if (site.is_argument) text += ",\"argument\":true";
    if (!site.uses.empty()) text += fmt::format(",\"uses\":[{}]", fmt::join(site.uses, ","));
    text += index_field("location", site.interface_location.value_or(kNone));
    if (!site.built_in.empty()) text += ",\"built_in\":" + json_string(site.built_in);
    return text;
  }

  /// Also without its closing brace.
  std::string operand(const Site& site) const {
    return ",\"operand\":{\"name\":" + json_string(site.operand_name) + type(site.operand_type);
  }

 private:
  LocationFields at_;
  std::vector<std::string> types_;
};

void write_step(std::ostream& out, const SiteTable& table, const SiteFields& fields,
                const Step& step, std::string& fixed) {
  const Site& site = step.site();
  // Most of a step's text is the same each time that its site runs.
  if (fixed.empty() || !site.index_at.empty()) fixed = fields(site, step.name());
  out << fixed;
  if (site.type != kNone) out << ",\"value\":" << dump(value_to_json(table.types, step.value()));
  if (const Touch* touch = step.touch()) {
    Json json = {{"resource", touch->resource}, {"id", touch->id}};
    if (touch->texel)
      json.update({{"pixel", *touch->texel},
                   {"mip", touch->mip ? Json(*touch->mip) : Json()},
                   {"layer", touch->layer}});
    if (touch->offset) json["offset"] = *touch->offset;
    out << ",\"touches\":" << dump(json);
  }
  if (const Value* other = step.as_written())
    out << ",\"as_written\":" << dump(value_to_json(table.types, *other));
  if (site.operand_type != kNone) {
    out << fields.operand(site) << ",\"value\":" << dump(value_to_json(table.types, step.operand()))
        << '}';
  }
  out << '}';
}

Json interface_to_json(const SiteTable& table, const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json json = step_to_json(table, step);
    for (const char* key : {"kind", "file", "line", "scope", "variable", "uses"}) json.erase(key);
    list.push_back(std::move(json));
  }
  // Locations in order, then the built-ins.
  std::ranges::stable_sort(list.get_ref<Json::array_t&>(), {},
                           [](const Json& json) { return json.value("location", kNone); });
  return list;
}

/// Without braces.
void write_shader(std::ostream& out, const SiteTable& table, const SiteFields& fields) {
  Json json = source_to_json(table.source);
  json["types"] = types_to_json(table.types);
  out << opened(json).substr(1);
  write_list(out, "scopes", table.scopes, [&](const Scope& scope) {
    return fmt::format(R"({{"kind":"{}","name":{}{}{}}})",
                       kScopeKindNames[static_cast<size_t>(scope.kind)], json_string(scope.name),
                       index_field("parent", scope.parent), fields.location(scope.location));
  });
  write_list(out << ',', "variables", table.variables, [&](const Variable& variable) {
    return "{\"name\":" + json_string(variable.name) + fields.type(variable.type) +
           index_field("scope", variable.scope) + "}";
  });
}

void write_invocation(std::ostream& out, const Invocation& invocation, size_t shader,
                      const StepFilter& filter) {
  const SiteTable& table = invocation.steps.table();
  Json json = invocation_id_to_json(invocation);
  json.update({{"shader", shader}, {"runs", invocation.runs}, {"truncated", invocation.truncated}});
  if (invocation.stage == Stage::Fragment) {
    json["depth"] = number_to_json(invocation.depth);
    json["rejected"] = invocation.rejected ? Json(*invocation.rejected) : Json();
    json["discarded"] = invocation.discarded();
  }
  if (traces_rays(invocation.stage)) json["order"] = invocation.order;
  json["inputs"] = interface_to_json(table, inputs_of(invocation));
  json["outputs"] = interface_to_json(table, outputs_of(invocation));
  if (invocation.stage == Stage::Geometry) {
    json["vertices"] = Json::array();
    for (const std::vector<Step>& outputs : vertices_of(invocation)) {
      json["vertices"].push_back({{"outputs", interface_to_json(table, outputs)}});
    }
  }
  out << opened(json) << "\"steps\":[";
  const SiteFields fields(table);
  std::unordered_map<const Site*, std::string> fixed;
  const std::vector<bool> shown = filter.shown(invocation.steps);
  const char* separator = "\n";
  invocation.steps.for_each([&](uint32_t index, const Step& step) {
    if (!shown[index]) return;
    write_step(out << std::exchange(separator, ",\n"), table, fields, step, fixed[&step.site()]);
  });
  out << "]}";
}

}  // namespace

Json step_to_json(const SiteTable& table, const Step& step) {
  std::ostringstream text;
  std::string fixed;
  write_step(text, table, SiteFields(table), step, fixed);
  return Json::parse(text.str());
}

Json invocation_id_to_json(const Invocation& invocation) {
  const Key& key = invocation.key;
  Json json = {{"stage", name_of(invocation.stage)}};
  if (has_threads(invocation.stage)) {
    json["thread"] = {key.x, key.y, key.z};
  } else if (invocation.stage == Stage::Vertex) {
    json.update({{"vertex", key.x}, {"instance", key.y}});
  } else if (invocation.stage == Stage::Fragment) {
    json["pixel"] = {key.x, key.y};
    if (invocation.has_primitive) json["primitive"] = key.primitive;
    if (invocation.has_sample) json["sample"] = key.sample;
  } else {
    json.update({{"primitive", key.primitive}, {"invocation", key.sample}});
  }
  if (invocation.has_layer) json["layer"] = key.z;
  return json;
}

void write_trace_json(std::ostream& out, const Trace& trace, const Json& head,
                      const StepFilter& filter) {
  Json json = {{"format", kJsonFormat}};
  if (head.is_object()) json.update(head);
  json.update({{"truncated", trace.truncated}, {"matched", trace.matched}});
  if (trace.detail) json["detail"] = kDetailNames[static_cast<size_t>(*trace.detail)];
  if (trace.needed_bytes != 0) json["needed_bytes"] = trace.needed_bytes;
  if (filter.narrows()) json["narrowed"] = true;
  json["warnings"] = trace.warnings;
  std::vector<const SiteTable*> tables;
  const auto shader_of = [&](const Invocation& invocation) {
    return static_cast<size_t>(std::ranges::find(tables, &invocation.steps.table()) -
                               tables.begin());
  };
  for (const Invocation& invocation : trace.invocations) {
    if (shader_of(invocation) == tables.size()) tables.push_back(&invocation.steps.table());
  }
  out << opened(json) << "\n\"shaders\":[";
  for (const SiteTable* table : tables) {
    write_shader(out << (table == tables[0] ? "{" : ",{"), *table, SiteFields(*table));
    out << '}';
  }
  out << "],\n\"invocations\":[";
  for (const Invocation& invocation : trace.invocations) {
    if (&invocation != trace.invocations.data()) out << ",\n";
    write_invocation(out, invocation, shader_of(invocation), filter);
  }
  out << "]}\n";
}

void write_site_table_json(std::ostream& out, const SiteTable& table, const Json& head) {
  const SiteFields fields(table);
  write_shader(out << opened(head), table, fields);
  write_list(out << ',', "sites", table.sites, [&](const Site& site) {
    std::string text = fields(site, site.name);
    text += index_field("instruction", site.instruction);
    if (!site.index_at.empty()) text += index_field("indices_offset", site.offset);
    if (site.type != kNone) text += index_field("offset", site.offset + site.value_offset());
    if (site.operand_type != kNone) text += fields.operand(site) + '}';
    return text += '}';
  });
  write_list(out << ',', "records", table.records, [](const Record& record) {
    return fmt::format(R"({{"first_site":{},"sites":{},"words":{}}})", record.first_site,
                       record.site_count, record.words);
  });
  out << "}\n";
}

}  // namespace shaderprobe
