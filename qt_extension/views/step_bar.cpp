#include "qt_extension/views/step_bar.h"

#include <QAction>
#include <QLabel>
#include <QSlider>
#include <QToolButton>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/theme.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

struct Command {
  const char* name;
  const char* keys;
  Glyph glyph;
  Playback::Move move;
  bool backwards;
};

constexpr std::array<Command, 8> kCommands = {{
    {"Run Backwards", "Shift+F5", Glyph::Run, &Player::run, true},
    {"Step Back Out", "Ctrl+Shift+F11", Glyph::Out, &Player::step_out, true},
    {"Step Back Into", "Ctrl+F11", Glyph::Into, &Player::step_into, true},
    {"Step Back Over", "Shift+F10", Glyph::Over, &Player::step_over, true},
    {"Step Over", "F10", Glyph::Over, &Player::step_over, false},
    {"Step Into", "F11", Glyph::Into, &Player::step_into, false},
    {"Step Out", "Shift+F11", Glyph::Out, &Player::step_out, false},
    {"Run", "F5", Glyph::Run, &Player::run, false},
}};

}  // namespace

StepBar::StepBar(Playback& playback) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(4, 0, 6, 0);
  layout->setSpacing(0);
  const auto add = [&](const QString& name, const QString& keys, const std::function<void()>& act) {
    auto* action = new QAction(name, this);
    action->setShortcut(keys);
    action->setShortcutContext(Qt::ApplicationShortcut);
    action->setToolTip(name + " (" + keys + ")");
    connect(action, &QAction::triggered, &playback, act);
    addAction(action);
    return action;
  };
  for (const Command& command : kCommands) {
    const auto way = command.backwards ? Player::Direction::Backwards : Player::Direction::Forwards;
    QAction* action =
        add(command.name, command.keys, [&, way] { playback.move(command.move, way); });
    action->setIcon(step_icon(command.glyph, command.backwards));
    auto* button = named<QToolButton>(command.name);
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    layout->addWidget(button);
  }
  add("Go to Start", "Ctrl+Shift+F5", [&playback] { playback.seek(0); });
  add("Go to End", "Ctrl+F5", [&playback] { playback.seek(kNone); });

  auto* timeline = named<QSlider>("timeline", Qt::Horizontal);
  auto* position = named<QLabel>("position");
  position->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  layout->addSpacing(8);
  layout->addWidget(timeline, 1);
  layout->addSpacing(8);
  layout->addWidget(position);
  connect(timeline, &QSlider::valueChanged, &playback, &Playback::seek);
  const auto follow = [=, this, &playback] {
    const bool on = playback.has_invocation() && playback.steps().size() > 0;
    setEnabled(on);
    for (QAction* action : actions()) action->setEnabled(on);
    const uint32_t last = on ? playback.steps().size() - 1 : 0;
    const uint32_t now = on ? playback.player().position() : 0;
    const QSignalBlocker quiet(timeline);
    timeline->setRange(0, static_cast<int>(last));
    timeline->setPageStep(static_cast<int>(last / 20 + 1));
    timeline->setValue(static_cast<int>(now));
    const auto text = [&](uint32_t step) { return text_of(grouped(step) + " / " + grouped(last)); };
    position->setText(on ? text(now) : "");
    position->setFixedWidth(on ? fontMetrics().horizontalAdvance(text(last)) + 4 : 0);
  };
  connect(&playback, &Playback::moved, this, follow);
  follow();
}

}  // namespace shaderprobe::ui
