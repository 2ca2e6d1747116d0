#include "qt_extension/views/selector_bar.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "replay/cli/arguments.h"
#include "replay/report/common.h"

namespace shaderprobe::ui {
namespace {

/// By the names of the fields, which are those of the options.
std::map<std::string, std::string> texts_of(Selection selection) {
  selection.marked = false;
  const std::vector<std::string> options = options_of(selection);
  std::map<std::string, std::string> texts;
  for (size_t i = 0; i < options.size(); i += 2)
    texts[options[i] == "--rect" ? "pixel" : options[i].substr(2)] = options[i + 1];
  return texts;
}

}  // namespace

SelectorBar::SelectorBar(Document& document)
    : document_(document), stages_(named<QComboBox>("stage")) {
  setObjectName("selectors");
  setWindowTitle("Selectors");
  setMovable(false);
  stages_->setToolTip("The stage to trace, time and map");
  stages_->setMinimumContentsLength(10);
  addWidget(stages_);
  const auto is_fragment = [](Stage stage) { return stage == Stage::Fragment; };
  const auto is_vertex = [](Stage stage) { return stage == Stage::Vertex; };
  add_field("pixel", "X,Y            ", "X,Y, or X,Y,W,H for a rectangle", is_fragment);
  add_field("thread", "X,Y,Z       ", "A global invocation id", has_threads);
  add_field("workgroup", "X,Y,Z    ", "All threads of a workgroup", has_workgroups);
  add_field("vertex", "any    ", "A gl_VertexIndex", is_vertex);
  add_field("instance", "first", "A gl_InstanceIndex", is_vertex);
  add_field("primitive", "any  ", "A gl_PrimitiveID",
            [](Stage stage) { return stage == Stage::Fragment || runs_per_primitive(stage); });
  add_field("when", "color == nan  ", "Invocations in which a variable meets the condition",
            [](Stage) { return true; });
  auto* trace = named<QPushButton>("trace", "Trace");
  addWidget(trace);
  // The rarer ones come last, where a narrow window folds them away.
  add_field("sample", "any", "One sample, where each is shaded", is_fragment);
  add_field("layer", "any", "One layer or view", is_fragment);
  marked_ = addAction("Marked");
  marked_->setCheckable(true);
  marked_->setToolTip("Only invocations that the shader's own dbg_Enable... calls switch on");

  auto* edit = new QAction("Edit the Selection", this);
  edit->setShortcut(QString("Ctrl+L"));
  edit->setObjectName("edit-selection");
  connect(edit, &QAction::triggered, this, [this] {
    for (const char* name : {"pixel", "thread", "vertex", "primitive"}) {
      if (!fields_.at(name).fits(document_.choice().stage)) continue;
      fields_.at(name).edit->setFocus();
      return fields_.at(name).edit->selectAll();
    }
  });
  connect(trace, &QPushButton::clicked, this, &SelectorBar::submit);
  connect(stages_, qOverload<int>(&QComboBox::activated), this,
          [this] { document_.select_stage(static_cast<Stage>(stages_->currentData().toInt())); });
  connect(&document, &Document::changed, this, &SelectorBar::show_choice);
  show_choice();
}

void SelectorBar::add_field(const char* name, const char* example, const char* hint,
                            bool (*fits)(Stage)) {
  auto* edit = named<QLineEdit>(name);
  edit->setPlaceholderText(QString(example).trimmed());
  edit->setToolTip(hint);
  edit->setFixedWidth(fontMetrics().horizontalAdvance('0') *
                      (static_cast<int>(qstrlen(example)) + 2));
  auto* label = new QLabel(sentence(name).chopped(1));
  // In one widget, so that a narrow window folds both away.
  QWidget* pair = row_of({label, edit});
  pair->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
  fields_[name] = {edit, addWidget(pair), fits};
  connect(edit, &QLineEdit::returnPressed, this, &SelectorBar::submit);
}

void SelectorBar::show_choice() {
  const Choice& choice = document_.choice();
  const Outcome<EventInfo>& event = document_.results().event;
  setEnabled(document_.can_replay());
  const std::vector<Stage> stages = event ? event->stages : std::vector{choice.stage};
  auto texts = texts_of(choice.selection.value_or(Selection()));
  // Results arrive while the user types, and must not undo that.
  std::string now(name_of(choice.stage));
  for (const Stage stage : stages) now += name_of(stage);
  for (const auto& [name, text] : texts) now.append(name).append(text);
  if (std::exchange(shown_, now) == now) return;

  stages_->clear();
  for (const Stage stage : stages)
    stages_->addItem(sentence(name_of(stage)).chopped(1), static_cast<int>(stage));
  stages_->setCurrentIndex(stages_->findData(static_cast<int>(choice.stage)));
  marked_->setChecked(choice.selection && choice.selection->marked);
  for (const auto& [name, field] : fields_) {
    field.edit->setText(QString::fromStdString(texts[name]));
    field.action->setVisible(field.fits(choice.stage));
  }
}

void SelectorBar::submit() {
  const Stage stage = document_.choice().stage;
  const auto text = [&](const char* name) {
    const Field& field = fields_.at(name);
    return field.fits(stage) ? field.edit->text().trimmed().toStdString() : std::string();
  };
  const auto list = [&](const char* name) {
    return text(name).empty() ? std::vector<std::string>() : std::vector{text(name)};
  };
  cli::SelectionArguments typed{list("pixel"),
                                list("thread"),
                                list("vertex"),
                                list("primitive"),
                                {std::string(name_of(stage))},
                                {},
                                text("workgroup"),
                                text("instance"),
                                text("sample"),
                                text("layer"),
                                text("when"),
                                marked_->isChecked()};
  if (std::ranges::count(text("pixel"), ',') > 1) typed.rect = std::exchange(typed.pixel, {})[0];
  try {
    const Selection selection = typed.parse();
    if (!selection.narrows())
      throw InputError("say what to trace: fill in a field, or click on the image");
    if (selection.thread && selection.workgroup)
      throw InputError("give a thread or a workgroup, not both");
    document_.select(selection);
  } catch (const InputError& error) {
    const std::string_view problem = error.what();
    Q_EMIT rejected(sentence(problem.substr(problem.starts_with("--") ? 2 : 0)));
  }
}

}  // namespace shaderprobe::ui
