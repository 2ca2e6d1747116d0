// Lists stand for objects here, as a frame has thousands of each.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/compare/fingerprint.h"

namespace shaderprobe {
namespace {

Json stage_print_to_json(const StageFingerprint& stage) {
  Json tiles = Json::array();
  for (const auto& [tile, cell] : stage.tiles) tiles.push_back({tile, cell.sum, cell.invocations});
  return {{"stage", name_of(stage.stage)},
          {"shader", stage.shader},
          {"code", stage.code},
          {"tiles", tiles},
          {"constants", stage.constants}};
}

StageFingerprint stage_print_from_json(const Json& json, size_t constants) {
  const std::optional<Stage> stage =
      enum_named<Stage>(kStageNames, json.at("stage").get<std::string>());
  StageFingerprint found{stage.value_or(Stage::Fragment),
                         json.at("shader"),
                         json.at("code"),
                         {},
                         json.at("constants")};
  for (const Json& tile : json.at("tiles")) found.tiles[tile.at(0)] = {tile.at(1), tile.at(2)};
  if (!stage ||
      std::ranges::any_of(found.constants, [&](uint32_t index) { return index >= constants; }))
    throw InputError("a fingerprint is damaged");
  return found;
}

}  // namespace

Json fingerprint_to_json(const FrameFingerprint& frame) {
  Json json = {{"format", kJsonFormat},
               {"names", frame.names},
               {"constants", Json::array()},
               {"events", Json::array()}};
  for (const auto& [name, value] : frame.constants)
    json["constants"].push_back(Json::array({name, value}));
  for (const EventFingerprint& event : frame.events) {
    const EventTraits& traits = event.traits;
    Json& own = json["events"].emplace_back(Json{{"id", event.id},
                                                 {"kind", traits.kind},
                                                 {"marker", traits.marker},
                                                 {"target", traits.target},
                                                 {"size", traits.size},
                                                 {"instructions", traits.instructions},
                                                 {"width", event.width},
                                                 {"height", event.height},
                                                 {"reads", event.reads},
                                                 {"tested", event.tested},
                                                 {"writes", event.writes},
                                                 {"unsure", event.is_unsure},
                                                 {"indirect", event.is_indirect},
                                                 {"stages", Json::array()},
                                                 {"given", Json::array()}});
    for (const StageFingerprint& stage : event.stages)
      own["stages"].push_back(stage_print_to_json(stage));
    for (const auto& [resource, is_image, hash, is_uniform] : event.given)
      own["given"].push_back({resource, is_image, hash, is_uniform});
  }
  return json;
}

FrameFingerprint fingerprint_from_json(const Json& json) {
  FrameFingerprint frame{.names = json.at("names")};
  for (const Json& constant : json.at("constants"))
    frame.constants.push_back({constant.at(0), constant.at(1)});
  for (const Json& own : json.at("events")) {
    EventFingerprint& event = frame.events.emplace_back(
        EventFingerprint{.id = own.at("id"),
                         .traits = {own.at("kind"), own.at("marker"), own.at("target"),
                                    own.at("size"), own.at("instructions")},
                         .width = own.at("width"),
                         .height = own.at("height"),
                         .reads = own.at("reads"),
                         .tested = own.at("tested"),
                         .writes = own.at("writes"),
                         .is_unsure = own.at("unsure"),
                         .is_indirect = own.at("indirect")});
    for (const Json& stage : own.at("stages"))
      event.stages.push_back(stage_print_from_json(stage, frame.constants.size()));
    for (const Json& given : own.at("given"))
      event.given.push_back({given.at(0), given.at(1), given.at(2), given.at(3)});
  }
  return frame;
}

}  // namespace shaderprobe
