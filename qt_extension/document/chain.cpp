#include "qt_extension/document/chain.h"

#include <fmt/format.h>

#include <QPainter>
#include <nlohmann/json.hpp>

#include "qt_extension/document/picture.h"
#include "replay/analysis/invocation_id.h"
#include "replay/report/common.h"
#include "replay/report/why_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

/// JSON spells out the numbers that are not finite.
std::string short_numbers(const Json& value) {
  if (value.is_number()) return numbers_text({value.get<double>()});
  if (!value.is_structured()) return value.is_string() ? value.get<std::string>() : dump(value);
  std::string text;
  for (const Json& part : value) text += (text.empty() ? "" : ", ") + short_numbers(part);
  return value.size() == 1 ? text : "{" + text + "}";
}

LineName line_in(const Json& json) {
  return {json.value("file", ""), json.value("line", 0U)};
}

std::optional<Texel> texel_in(const Json& json) {
  if (!json.contains("pixel")) return std::nullopt;
  const uint32_t mip = json.at("mip").is_null() ? 0 : json["mip"].get<uint32_t>();
  return Texel{{json.at("id"), mip, json.at("layer"), json.at("sample")},
               json["pixel"].at(0),
               json["pixel"].at(1)};
}

std::string place_in(const Json& json) {
  std::string text = json.value("resource", "");
  if (const std::optional<Texel> texel = texel_in(json))
    text += fmt::format(" at {},{}", texel->x, texel->y);
  if (json.contains("offset")) text += " at byte " + dump(json["offset"]);
  for (const Json& vertex : json.value("vertices", Json::array()))
    text += (text.empty() ? "vertices " : ", ") + dump(vertex.at("vertex"));
  return text;
}

Chain::Step step_in(const Json& link) {
  Chain::Step step{.event = link.at("event"),
                   .kind = link.at("kind"),
                   .shader = link.value("shader", ""),
                   .value = short_numbers(link.at("value")),
                   .place = place_in(link),
                   .texel = texel_in(link)};
  for (const Json& source : link.at("sources")) {
    Chain::Read& read =
        step.reads.emplace_back(Chain::Read{.name = source.at("name"),
                                            .kind = source.at("kind"),
                                            .value = short_numbers(source.at("value")),
                                            .weight = source.at("weight"),
                                            .line = line_in(source),
                                            .place = place_in(source),
                                            .texel = texel_in(source)});
    if (!source.at("written_by").is_null()) read.written_by = source["written_by"].get<uint32_t>();
    if (step.first_line.line == 0) step.first_line = read.line;
  }
  for (const Json& statement : link.at("statements"))
    step.lines[line_in(statement).file].insert(line_in(statement).line);
  if (link.contains("nan")) {
    const Json& nan = link["nan"];
    step.first_line = line_in(nan);
    step.remarks.push_back(fmt::format("A NaN begins at line {}, in {} of {}.",
                                       step.first_line.line, nan.at("operation").get<std::string>(),
                                       short_numbers(nan.at("operands"))));
  }
  for (const Json& other : link.at("blended"))
    step.remarks.push_back(fmt::format("Event {} is blended with it, and gives {} of the colour.",
                                       dump(other.at("event")), percent(other.at("share"), 1)));
  return step;
}

QImage marked_thumbnail(const Image& image, const Texel& texel) {
  QImage small = thumbnail_of(image);
  const QPointF place((texel.x + 0.5) * small.width() / image.width,
                      (texel.y + 0.5) * small.height() / image.height);
  QPainter painter(&small);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const QPen& pen : {QPen(Qt::black, 5), QPen(Qt::white, 2)}) {
    painter.setPen(pen);
    painter.drawEllipse(place, 8, 8);
  }
  painter.end();
  return small;
}

}  // namespace

Chain::Chain(const Json& json) : info(provenance_from_json(json)), json_text(dump(json)) {
  for (const Json& link : json.at("chain")) steps.push_back(step_in(link));
  std::ranges::reverse(steps);
}

Chain chain_for(Session& session, const WhyRequest& request) {
  const Why why = run(session, request);
  Chain chain(why_to_json(why, session.resources(), shell_word(session.capture().filename())));
  auto link = why.chain.rbegin();
  for (Chain::Step& step : chain.steps) {
    if (link->invocation)
      step.selection = InvocationId::of(link->invocation->invocation).selection();
    if (const auto image = step.texel ? session.image(step.event, step.texel->image) : std::nullopt)
      step.thumbnail = marked_thumbnail(*image, *step.texel);
    ++link;
  }
  return chain;
}

Writes writes_for(Session& session, const HistoryRequest& request) {
  const History history = run(session, request);
  Writes all{history.info, history.texel, texel_text(history.texel, session.resources())};
  all.title += history.writes.empty() ? ": nothing in the frame writes to it"
                                      : " begins as " + numbers_text(history.writes[0].before);
  for (const TexelWrite& write : history.writes)
    all.writes.push_back({.event = write.event,
                          .kind = write.kind,
                          .after = numbers_text(write.after),
                          .account = account_of(write, session.resources()),
                          .is_rejected = !write.rejected().empty()});
  return all;
}

ImageChoice choice_of(const Subimage& image, std::optional<uint32_t> event) {
  return {std::to_string(image.resource), event, image.mip, image.layer, image.sample};
}

}  // namespace shaderprobe::ui
