#include "qt_extension/app/host_link.h"

#include <QCoreApplication>
#include <QScopedValueRollback>
#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"
#include "qt_extension/models/trace_rows.h"
#include "replay/cli/console.h"

namespace shaderprobe::ui {

HostLink::HostLink(Panel& panel, os::Descriptor channel)
    : panel_(panel),
      channel_(std::move(channel)),
      notifier_(channel_.number(), QSocketNotifier::Read),
      embedding_(panel) {
  connect(&notifier_, &QSocketNotifier::activated, this, [this] { receive(); });
  connect(&panel.document(), &Document::changed, this, &HostLink::follow);
}

void HostLink::receive() {
  if (!channel_.receive(received_, {})) {
    notifier_.setEnabled(false);
    panel_.save_layout();
    return QCoreApplication::exit();
  }
  for (size_t end = 0; (end = received_.find('\n')) != std::string::npos;) {
    const std::string line = received_.substr(0, end);
    received_.erase(0, end + 1);
    try {
      const QScopedValueRollback obeying(obeying_, true);
      handle_message(Json::parse(line));
      follow();
    } catch (const std::exception& error) {
      cli::print_diagnostic(std::string("warning: a message from RenderDoc was ignored: ") +
                            error.what());
    }
  }
}

void HostLink::handle_message(const Json& message) {
  Document& document = panel_.document();
  if (message.contains("window")) embedding_.enter(message["window"]);
  if (message.contains("close")) document.close();
  if (message.contains("open"))
    document.open(message["open"].get<std::string>(), {.metric = document.choice().metric});
  if (message.contains("event")) document.select_event(message["event"]);
  if (message.contains("pixel")) {
    const Json& at = message["pixel"];
    document.select({.pixels = Selection::Pixels{at.at(0), at.at(1)}});
  }
  if (message.contains("vertex")) document.select({.vertex = message["vertex"].get<uint32_t>()});
  if (message.contains("metric"))
    document.set_heatmap(enum_at<Metric>(message, "metric", kMetricNames), false);
  if (message.contains("why")) {
    const Json& at = message["why"];
    const uint32_t after = message.at("after");
    const Outcome<FrameInfo>& frame = document.results().frame;
    ImageChoice image{.resource = message.at("resource")};
    // RenderDoc also selects calls that are no action, and draw nothing.
    for (const Event& event : frame ? frame->events : std::vector<Event>()) {
      if (event.id <= after) image.event = event.id;
    }
    document.explain({image, at.at(0), at.at(1)});
    panel_.set_layout(Layout::Pixel);
  }
  if (message.contains("show")) {
    const QString view = QString::fromStdString(message["show"]);
    panel_.set_layout(layout_for(view));
    panel_.show_view(view);
  }
  if (message.contains("report")) report();
}

void HostLink::follow() {
  const Choice& choice = panel_.document().choice();
  std::optional<std::array<uint32_t, 2>> pixel;
  if (choice.selection && choice.selection->pixels)
    pixel = {choice.selection->pixels->x, choice.selection->pixels->y};
  Json message = Json::object();
  if (std::exchange(event_, choice.event) != choice.event && event_) message["event"] = *event_;
  if (std::exchange(pixel_, pixel) != pixel && pixel) message["pixel"] = *pixel;
  if (!obeying_ && !message.empty()) send(message);
}

void HostLink::report() {
  const Document& document = panel_.document();
  const Playback& playback = panel_.playback();
  Json variables = Json::object();
  for (const Row& group : variable_rows(playback)) {
    for (const Row& row : group.rows)
      variables[row.cells[0].text.toStdString()] = row.cells[1].text.toStdString();
  }
  send({{"report",
         {{"capture", document.path()},
          {"event", document.choice().event.value_or(0)},
          {"busy", document.busy()},
          {"headline", panel_.headline().toStdString()},
          {"line", playback.has_invocation() ? playback.location().line : 0},
          {"variables", variables},
          {"cause", document.step() != nullptr ? document.step()->event : 0},
          {"embedded", embedding_.is_embedded()},
          {"window", panel_.internalWinId()}}}});
}

void HostLink::send(const Json& message) const {
  channel_.send(dump(message) + '\n');
}

}  // namespace shaderprobe::ui
