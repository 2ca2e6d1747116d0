#include <fmt/format.h>

#include <cmath>

#include "replay/batch/gates.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

double tolerance_for(const Judging& judging, const Output& output) {
  double tolerance = judging.standards.picture_tolerance;
  for (const Rule& rule : judging.standards.budget) {
    if (rule.matches_output(judging.record.name, output.name))
      tolerance = rule.picture_tolerance.value_or(tolerance);
  }
  return tolerance / 100;
}

bool is_same_layout(const Output& a, const Output& b) {
  const auto shape = [](const Output::Layout& image) {
    const TexelFormat& format = image.format;
    return std::tie(image.width, image.height, image.depth, image.layers, image.samples,
                    format.packing, format.number, format.components, format.component_bytes,
                    format.bgra);
  };
  return a.size == b.size && (!a.image || !b.image || shape(*a.image) == shape(*b.image));
}

/// Nothing unless both runs have kept the bytes.
std::optional<Difference> measure_difference(const Comparison& comparison, const OutputPair& pair) {
  if (!comparison.read_output || !comparison.read_output_before) return std::nullopt;
  const std::optional<std::string> before = comparison.read_output_before(*pair.old);
  const std::optional<std::string> after =
      before ? comparison.read_output(*pair.now) : std::nullopt;
  if (!after || before->size() != after->size()) return std::nullopt;
  return difference_of(pair.now->output, std::as_bytes(std::span(*before)),
                       std::as_bytes(std::span(*after)));
}

/// Blames the cause that weighs most on it, or else the last event that draws to it, or else the
/// first that uses it.
void fail_picture(Judging& judging, const OutputRecord& changed, const std::string& text) {
  if (const auto found = judging.blamed.find(changed.output.name); found != judging.blamed.end()) {
    const DifferingEvent& cause = judging.record.verdict.causes.at(found->second);
    return judging.fail(
        {.kind = Regression::Kind::Picture,
         .event = cause.events[1],
         .marker = cause.marker,
         .text = text,
         .command = judging.command(
             "picture", " --resource " + shell_word(changed.output.name) + " -o picture.png")});
  }
  const EventRecord* writer = nullptr;
  const EventRecord* user = nullptr;
  for (const EventRecord& event : judging.now.events) {
    if (event.target == changed.output.name) writer = &event;
    if (changed.use && event.id == changed.use->first_event) user = &event;
  }
  const EventRecord* event = writer != nullptr ? writer : user;
  if (event == nullptr || event->shaders.empty()) {
    return judging.fail(
        {.kind = Regression::Kind::Picture, .text = text, .command = judging.command("ui", "")});
  }
  const std::vector<CodeCost>& functions = event->shaders.back().functions;
  const auto main = std::ranges::max_element(functions, {}, &CodeCost::total_instructions);
  const std::string selection = fmt::format(" --event {}", event->id);
  judging.fail({.kind = Regression::Kind::Picture,
                .event = event->id,
                .marker = event->marker,
                .function = main != functions.end() ? std::optional(main->name) : std::nullopt,
                .place = main != functions.end() ? main->place : std::nullopt,
                .text = text + (writer != nullptr ? "; this is the last event that draws to it"
                                                  : "; this is the first event that uses it"),
                .command = writer != nullptr
                               ? judging.command("picture", selection + " -o picture.png")
                               : judging.command("ui", selection)});
}

void gate_output(Judging& judging, const Comparison& comparison, const OutputPair& pair) {
  const OutputRecord& either = pair.now != nullptr ? *pair.now : *pair.old;
  const std::string title = either.output.title();
  const double tolerance = tolerance_for(judging, either.output);
  if (std::isinf(tolerance)) return;
  if (pair.old == nullptr) return judging.fail_uncompared(title + " is not in the baseline");
  if (pair.now == nullptr) return judging.fail_uncompared(title + " of the baseline is gone");
  if (!is_same_layout(pair.old->output, pair.now->output))
    return fail_picture(judging, either, title + " has another size or format");

  const std::optional<Difference> difference = measure_difference(comparison, pair);
  if (difference && tolerance > 0 && difference->largest_share <= tolerance)
    return judging.note(describe(*difference) + ", which is within the tolerance");
  const std::string text = difference ? describe(*difference) : title + " has changed";
  if (!pair.old->is_stable || !pair.now->is_stable) {
    return judging.fail_uncompared(
        text + ", but it also differs from one replay to the next; give it a picture_tolerance");
  }
  fail_picture(judging, either,
               !difference && tolerance > 0
                   ? text + ", and the baseline has no pixels to tell by how much"
                   : text);
}

}  // namespace

void gate_pictures(Judging& judging, const Comparison& comparison) {
  const bool is_same_capture =
      !judging.record.key.empty() && judging.record.key == comparison.before->key;
  for (const OutputPair& pair : match_outputs(*comparison.before->measured, judging.now)) {
    const bool is_paired = pair.old != nullptr && pair.now != nullptr;
    if (is_paired && pair.old->hash == pair.now->hash &&
        is_same_layout(pair.old->output, pair.now->output))
      continue;
    const bool varies = is_paired && (!pair.old->is_stable || !pair.now->is_stable);
    if (judging.standards.gates_pictures && !(varies && is_same_capture)) {
      gate_output(judging, comparison, pair);
    } else if (is_paired) {
      judging.note(pair.now->output.title() +
                   (varies ? " differs from one replay to the next" : " has changed"));
    }
  }
}

}  // namespace shaderprobe::batch
