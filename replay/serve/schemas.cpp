#include "replay/serve/schemas.h"

#include <CLI/StringTools.hpp>

#include "replay/serve/parameters.h"

namespace shaderprobe::serve {
namespace {

constexpr const char* kDialect = "https://json-schema.org/draft/2020-12/schema";

/// What several results hold.
constexpr std::string_view kParts = R"({
  "#replay": {"kind": "string", "capture": "string", "device": "string", "event?": "integer",
    "frame?": "integer", "fidelity": "#fidelity", "skipped": ["#left out"], "cut": ["#left out"],
    "warnings": ["string"], "replaced?": ["string"]},
  "#event": {"id": "integer", "kind": "string", "name": "string", "parent?": "integer",
    "vertices?": "integer|null", "instances?": "integer|null", "indexed?": "boolean",
    "first_vertex?": "integer", "first_instance?": "integer", "target?": "string",
    "workgroups?": "array|null", "first_workgroup?": ["integer"], "rays?": "array|null"},
  "#left out": {"event": "integer", "reason": "string"},
  "#fidelity": {"identical": "boolean|null", "deterministic": "boolean|null",
    "recomputed": "boolean", "compared_bytes": "integer", "differing_bytes": "integer",
    "differing_resources": ["string"], "shown_differ": "boolean|null", "uncaptured?": ["string"],
    "lacks_state?": "boolean",
    "differences": [{"resource": "string", "unit": "string", "count": "integer", "of": "integer",
      "largest": "number|string|null", "slight": "boolean"}]},
  "#location": {"file?": "string", "line?": "integer"},
  "#place": {"resource?": "string", "id?": "integer", "pixel?": ["integer"], "mip?": "integer|null",
    "layer?": "integer", "sample?": "integer"},
  "#source": {"origin": "string", "files": [{"name": "string", "text?": "string"}]},
  "#invocation": {"stage": "string", "pixel?": ["integer"], "thread?": ["integer"],
    "vertex?": "integer", "instance?": "integer", "primitive?": "integer", "sample?": "integer",
    "invocation?": "integer", "layer?": "integer"},
  "#step": {"...": "#location", "kind?": "string", "name?": "string", "type?": "string",
    "type_index?": "integer", "value?": "any", "as_written?": "any",
    "touches?": {"...": "#place", "offset?": "integer"}, "operand?": "object",
    "scope?": "integer", "variable?": "integer", "uses?": ["integer"], "argument?": "boolean",
    "location?": "integer", "built_in?": "string"},
  "#timing": {"clock": "string", "step": "number", "bits": "integer", "read_ticks": "number",
    "probe_ticks": "number", "distortion": "number", "repeats": "integer", "sampled": "number",
    "spread": "number|null", "plain_ms": "number|null", "probed_ms": "number|null",
    "overhead": "number|null"},
  "#saving": {"...": "#location", "saving": "number|null", "saving_method": "string|null",
    "saving_spread?": "number"},
  "#node": {"...": "#saving", "lane_use": "number|null",
    "name": "string", "kind": "string", "stage": "string",
    "shader": "integer", "function?": "string", "calls": "integer", "iterations?": "integer",
    "total_ticks": "integer|null", "self_ticks": "integer|null", "spread?": "number|null",
    "clocks?": "object", "share": "number", "below_resolution": "boolean",
    "total_instructions": "integer", "self_instructions": "integer", "parent?": "integer|null"},
  "#alteration": {"...": "#location", "kind": "string", "name": "string", "a": "any", "b": "any",
    "stage?": "string", "patch?": "string"},
  "#event pair": {"event_a": "integer|null", "event_b": "integer|null", "kind": "string",
    "marker?": "string", "shader?": "string", "instructions?": ["integer"],
    "changes?": ["#alteration"], "unconfirmed?": ["#alteration"],
    "pixels?": "integer", "bounds?": "array|null",
    "command?": "string", "a?": "array", "b?": "array"},
  "#cost": {"instructions": "integer", "gpu_ms": "number|null"},
  "#change": {"before": "#cost", "after": "#cost", "recompiled": "boolean", "cut": "boolean",
    "changed_pixels": "integer|null"}
})";

Json schema_of(const Json& form, bool closed) {
  static const Json parts = Json::parse(kParts);
  if (form.is_array()) return {{"type", "array"}, {"items", schema_of(form[0], closed)}};
  if (form.is_string()) {
    const std::string name = form;
    if (name.starts_with('#')) return schema_of(parts.at(name), closed);
    return name == "any" ? Json::object() : Json{{"type", CLI::detail::split(name, '|')}};
  }
  // "..." names one part or several, whose fields it has too. Only the first may require any.
  const Json bases = form.value("...", Json::array());
  Json schema = {{"type", "object"}};
  for (const Json& base : bases.is_array() ? bases : Json::array({bases}))
    schema.merge_patch(schema_of(base, closed));
  schema["additionalProperties"] = !closed || form.contains("*");
  for (const auto& [key, field] : form.items()) {
    if (key == "..." || key == "*") continue;
    schema["properties"][key.substr(0, key.find('?'))] = schema_of(field, closed);
    if (!key.ends_with('?')) schema["required"].push_back(key);
  }
  return schema;
}

}  // namespace

Json schemas_of(cli::CommandTypes types, bool closed) {
  Json all = {{"format", kJsonFormat}};
  for (const cli::CommandType* type : types) {
    if (type->serving == cli::Serving::Never) continue;
    Json form = Json::parse(type->result);
    form["format"] = "integer";
    Json& own = all["commands"][type->name] = {{"params", Parameters(*type).schema()},
                                               {"result", schema_of(form, closed)}};
    for (Json& schema : own) schema.update({{"$schema", kDialect}, {"description", type->help}});
  }
  return all;
}

}  // namespace shaderprobe::serve
