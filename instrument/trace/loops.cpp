#include "instrument/trace/loops.h"

#include <algorithm>
#include <map>

#include "instrument/source/identifiers.h"

namespace shaderprobe {
namespace {

using Loop = Loops::Loop;

bool starts_a_loop(std::string_view text) {
  return std::ranges::any_of(
      identifiers_in(text), [](std::string_view word) { return word == "for" || word == "while"; });
}

/// Keeps the path of lines through each running function. A line that is on it already closes a
/// cycle, and is the head of a loop.
class Finder {
 public:
  explicit Finder(const Source& source) : source_(source) {}

  void enter(uint32_t scope) { frames_.push_back({scope, path_.size()}); }

  void leave(uint32_t step) {
    if (frames_.empty()) return;
    cut_to(frames_.back().first_visit, step);
    frames_.pop_back();
  }

  void visit(Location line, uint32_t step) {
    if (frames_.empty()) return;
    size_t& place = places_[line];
    if (place < frames_.back().first_visit || place >= path_.size() || path_[place].head != line) {
      place = path_.size();
      path_.push_back({line, line.line, line.line, frames_.back().scope, {step}});
      return;
    }
    for (size_t i = place + 1; i < path_.size(); ++i) {
      if (path_[i].head.file != line.file) continue;
      path_[place].first_line = std::min(path_[place].first_line, path_[i].first_line);
      path_[place].last_line = std::max(path_[place].last_line, path_[i].last_line);
    }
    cut_to(place + 1, step);
    path_[place].passes.push_back(step);
  }

  std::vector<Loop> finish(uint32_t steps) {
    while (!frames_.empty()) leave(steps);
    return std::move(loops_);
  }

 private:
  struct Frame {
    uint32_t scope;
    size_t first_visit;
  };

  void cut_to(size_t size, uint32_t step) {
    for (size_t i = size; i < path_.size(); ++i) {
      Loop& loop = path_[i];
      // A statement that spans lines also comes back to its first one, once.
      const size_t least = starts_a_loop(source_.text(loop.head)) ? 2 : 3;
      if (loop.passes.size() < least) continue;
      const auto after = std::find_if(
          path_.begin() + static_cast<ptrdiff_t>(i) + 1, path_.end(), [&](const Loop& next) {
            return next.head.line < loop.first_line || next.head.line > loop.last_line;
          });
      loop.end = after == path_.end() ? step : after->passes[0];
      loops_.push_back(std::move(loop));
    }
    path_.resize(size);
  }

  const Source& source_;
  std::vector<Frame> frames_;
  std::vector<Loop> path_;  ///< Each line that was visited may turn out to be a loop.
  std::map<Location, size_t> places_;
  std::vector<Loop> loops_;
};

}  // namespace

Loops::Loops(const Steps& steps) : steps_(steps), writes_(steps.table().variables.size()) {
  Finder finder(steps.table().source);
  steps.for_each([&](uint32_t index, const Step& step) {
    const Site& site = step.site();
    if (site.kind == StepKind::Enter) finder.enter(site.scope);
    if (site.kind == StepKind::Exit) finder.leave(index);
    if (site.kind == StepKind::Line) finder.visit(site.location, index);
    if (site.kind == StepKind::Value && site.variable != kNone)
      writes_[site.variable].push_back(index);
  });
  loops_ = finder.finish(steps.size());
}

const Loop* Loops::at(Location line, uint32_t position) const {
  const Loop* around_line = nullptr;
  const Loop* running = nullptr;
  const auto distance = [&](const Loop& loop) {
    const uint32_t start = loop.passes[0];
    return std::tuple(loop.last_line - loop.first_line, start > position,
                      start > position ? start - position : position - start);
  };
  for (const Loop& loop : loops_) {
    if (loop.head.file == line.file && line.line >= loop.first_line &&
        line.line <= loop.last_line &&
        (around_line == nullptr || distance(loop) < distance(*around_line))) {
      around_line = &loop;
    }
    if (position >= loop.passes[0] && position < loop.end &&
        (running == nullptr || loop.passes[0] > running->passes[0])) {
      running = &loop;
    }
  }
  return around_line != nullptr ? around_line : running;
}

std::vector<uint32_t> Loops::variables_of(const Loop& loop) const {
  const SiteTable& table = steps_.table();
  std::map<uint32_t, uint32_t> by_first_write;
  for (uint32_t variable = 0; variable < writes_.size(); ++variable) {
    const uint32_t scope = table.variables[variable].scope;
    if (scope != kNone && frame_of(table.scopes, scope) != loop.frame) continue;
    const auto first = std::ranges::lower_bound(writes_[variable], loop.passes[0]);
    if (first != writes_[variable].end() && *first < loop.end) by_first_write[*first] = variable;
  }
  std::vector<uint32_t> variables;
  variables.reserve(by_first_write.size());
  for (const auto& [step, variable] : by_first_write) variables.push_back(variable);
  return variables;
}

std::optional<uint32_t> Loops::last_write(const Loop& loop, size_t pass, uint32_t variable) const {
  const std::vector<uint32_t>& writes = writes_[variable];
  const auto after = std::ranges::lower_bound(writes, loop.end_of(pass));
  if (after == writes.begin() || after[-1] < loop.passes[pass]) return std::nullopt;
  return after[-1];
}

}  // namespace shaderprobe
