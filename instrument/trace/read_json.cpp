#include <algorithm>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>

#include "instrument/error.h"
#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"

namespace shaderprobe {
namespace {

constexpr int kMaxJsonDepth = 2 * kMaxTypeDepth;

uint32_t index_at(const Json& json, const char* key, size_t count) {
  const uint32_t index = json.value(key, kNone);
  if (index != kNone && index >= count)
    throw InputError(std::string("a ") + key + " is out of range");
  return index;
}

TypeId type_at(const Json& json, const TypeTable& types) {
  if (!json.contains("type")) return kNone;
  if (json.contains("type_index")) return index_at(json, "type_index", types.size());
  const std::string name = json.at("type");
  const auto found = std::ranges::find(types, name, &Type::name);
  if (found == types.end()) throw InputError("type " + name + " is not listed");
  return static_cast<TypeId>(found - types.begin());
}

/// A shader's table, which gains a site and a record for each new kind of step that is read.
class Shader {
 public:
  explicit Shader(const Json& json) {
    const Source& source = table_->source = source_from_json(json);
    table_->types = types_from_json(json.at("types"));
    for (const Json& entry : json.at("scopes")) {
      Scope scope{enum_at<Scope::Kind>(entry, "kind", kScopeKindNames), entry.at("name"),
                  index_at(entry, "parent", table_->scopes.size()), location_at(entry, source)};
      if ((scope.kind == Scope::Kind::Function) != (scope.parent == kNone)) {
        throw InputError("a scope has the wrong parent");
      }
      table_->scopes.push_back(std::move(scope));
    }
    for (const Json& entry : json.at("variables")) {
      table_->variables.push_back({entry.at("name"), type_at(entry, table_->types),
                                   index_at(entry, "scope", table_->scopes.size())});
    }
  }

  std::shared_ptr<const SiteTable> table() const { return table_; }

  void add_step(Steps& steps, Json& json) {
    const Json value = take_value(json);
    const Json as_written = take_value(json, "as_written");
    if (Json place = take_value(json, "touches"); !place.is_null()) {
      Touch touch{.resource = place.at("resource"),
                  .id = place.at("id"),
                  .layer = place.value("layer", 0U)};
      if (place.contains("pixel")) touch.texel = place["pixel"].get<std::array<uint32_t, 2>>();
      if (!place["mip"].is_null()) touch.mip = place["mip"].get<uint32_t>();
      if (place.contains("offset")) touch.offset = place["offset"].get<uint64_t>();
      steps.mark_touch(steps.size(), std::move(touch));
    }
    const Json operand = json.contains("operand") ? take_value(json["operand"]) : Json();
    const auto [known, is_new] = records_.try_emplace(dump(json), table_->records.size());
    if (is_new) add_site(json);
    const Site& site = table_->sites[known->second];
    Value all;
    if (site.type != kNone) all = value_from_json(table_->types, site.type, value);
    uint64_t unset = 0;
    for (size_t i = 0; i < std::min<size_t>(all.unset.size(), 64); ++i) {
      unset |= uint64_t{all.unset[i]} << i;
    }
    if (site.operand_type != kNone) {
      const Value second = value_from_json(table_->types, site.operand_type, operand);
      all.words.insert(all.words.end(), second.words.begin(), second.words.end());
    }
    steps.mark_unset(steps.size(), unset);
    if (site.type != kNone && !as_written.is_null())
      steps.mark_regrouped(steps.size(), value_from_json(table_->types, site.type, as_written));
    steps.append(known->second, all.words);
  }

 private:
  static Json take_value(Json& json, const char* key = "value") {
    Json value = json.contains(key) ? std::move(json[key]) : Json();
    json.erase(key);
    return value;
  }

  void add_site(const Json& json) {
    Site site{.kind = enum_at<StepKind>(json, "kind", kStepKindNames),
              .name = json.value("name", ""),
              .type = type_at(json, table_->types),
              .location = location_at(json, table_->source),
              .scope = index_at(json, "scope", table_->scopes.size()),
              .variable = index_at(json, "variable", table_->variables.size()),
              .is_argument = json.value("argument", false),
              .uses = json.value("uses", std::vector<uint32_t>()),
              .built_in = json.value("built_in", "")};
    if (json.contains("location")) site.interface_location = json["location"].get<uint32_t>();
    if (json.contains("operand")) {
      site.operand_name = json["operand"].at("name");
      site.operand_type = type_at(json["operand"], table_->types);
    }
    const auto is_unknown = [&](uint32_t variable) { return variable >= table_->variables.size(); };
    if (std::ranges::any_of(site.uses, is_unknown)) throw InputError("a variable is out of range");
    if (site.kind == StepKind::Enter && site.scope == kNone)
      throw InputError("a call has no scope");
    table_->records.push_back({static_cast<uint32_t>(table_->sites.size()), 1});
    table_->sites.push_back(std::move(site));
  }

  std::shared_ptr<SiteTable> table_ = std::make_shared<SiteTable>();
  std::map<std::string, uint32_t> records_;
};

void read_id(Invocation& invocation, const Json& json) {
  invocation.stage = enum_at<Stage>(json, "stage", kStageNames);
  Key& key = invocation.key;
  const Json place = json.value("thread", json.value("pixel", Json()));
  key.primitive = json.value("primitive", 0U);
  key.x = place.is_array() ? place.at(0).get<uint32_t>() : json.value("vertex", key.primitive);
  key.y = place.is_array() ? place.at(1).get<uint32_t>() : json.value("instance", 0U);
  key.z = place.size() > 2 ? place.at(2).get<uint32_t>() : json.value("layer", 0U);
  key.sample = json.value("sample", json.value("invocation", 0U));
  invocation.has_primitive = invocation.stage == Stage::Fragment && json.contains("primitive");
  invocation.has_layer = json.contains("layer");
  invocation.has_sample = json.contains("sample");
}

/// Takes each step out of the document as soon as it is parsed, so that memory follows the size
/// of the steps and not of their JSON. That needs the shaders and an invocation's "shader" to come
/// first, as we write them; steps of a file that another tool has reordered are read at the end.
class TraceReader {
 public:
  Trace read(std::string_view text, Json* head) {
    Json document = Json::parse(text, [this](int depth, Json::parse_event_t event, Json& parsed) {
      return keep(depth, event, parsed);
    });
    if (!document.is_object() || !document.contains("invocations")) {
      throw InputError("it has no invocations");
    }
    if (document.at("format") != kJsonFormat) {
      throw InputError("its format is " + dump(document["format"]) + ", and this version reads " +
                       std::to_string(kJsonFormat));
    }
    Trace trace{.matched = document.value("matched", uint64_t{0}),
                .truncated = document.at("truncated"),
                .needed_bytes = document.value("needed_bytes", uint64_t{0}),
                .warnings = document.value("warnings", std::vector<std::string>())};
    if (document.contains("narrowed")) throw InputError("it was narrowed, so it is no whole trace");
    if (document.contains("detail"))
      trace.detail = enum_at<Detail>(document, "detail", kDetailNames);
    if (shaders_.empty()) read_shaders(document.at("shaders"));
    for (Json& json : document["invocations"]) {
      trace.invocations.push_back(read_invocation(json, trace.invocations.size()));
    }
    for (const char* key : {"invocations", "shaders"}) document.erase(key);
    if (head != nullptr) *head = std::move(document);
    return trace;
  }

 private:
  void read_shaders(const Json& list) {
    for (const Json& json : list) shaders_.emplace_back(json);
  }

  Shader& shader_at(const Json& index) {
    if (index.get<size_t>() >= shaders_.size()) throw InputError("a shader is out of range");
    return shaders_[index.get<size_t>()];
  }

  bool keep(int depth, Json::parse_event_t event, Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > kMaxJsonDepth) throw InputError("it nests too deeply");
    if (event == Event::key && depth == 1) section_ = parsed;
    if (event == Event::key && depth == 3) field_ = parsed;
    if (event == Event::array_end && depth == 1 && section_ == "shaders") read_shaders(parsed);
    if (section_ != "invocations" || shaders_.empty()) return true;
    if (event == Event::object_start && depth == 2) {
      early_steps_.emplace_back();
      current_ = nullptr;
    } else if (event == Event::value && depth == 3 && field_ == "shader" && !early_steps_.empty()) {
      current_ = &shader_at(parsed);
      early_steps_.back() = Steps(current_->table());
    } else if (event == Event::object_end && depth == 4 && field_ == "steps" &&
               current_ != nullptr) {
      current_->add_step(*early_steps_.back(), parsed);
      return false;
    }
    return true;
  }

  Invocation read_invocation(Json& json, size_t index) {
    Invocation invocation{.truncated = json.value("truncated", false),
                          .runs = json.value("runs", 1U),
                          .order = json.value("order", 0U)};
    read_id(invocation, json);
    if (json.value("depth", Json()).is_number()) invocation.depth = json["depth"];
    if (json.value("rejected", Json()).is_boolean())
      invocation.rejected = json["rejected"].get<bool>();
    Shader& shader = shader_at(json.at("shader"));
    const bool is_read = index < early_steps_.size() && early_steps_[index];
    invocation.steps = is_read ? std::move(*early_steps_[index]) : Steps(shader.table());
    if (&invocation.steps.table() != shader.table().get())
      throw InputError("a shader is named twice");
    for (Json& step : json.at("steps")) shader.add_step(invocation.steps, step);
    return invocation;
  }

  std::deque<Shader> shaders_;
  std::vector<std::optional<Steps>> early_steps_;
  std::string section_, field_;
  Shader* current_ = nullptr;
};

}  // namespace

Invocation invocation_id_from_json(const Json& json) {
  Invocation invocation;
  read_id(invocation, json);
  return invocation;
}

Trace read_trace_json(std::string_view text, Json* head) {
  try {
    return TraceReader().read(text, head);
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw InputError("not a saved trace: " + what.substr(what.find(']') + 2));
  } catch (const InputError& error) {
    throw InputError(std::string("not a saved trace: ") + error.what());
  }
}

}  // namespace shaderprobe
