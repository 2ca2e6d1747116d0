#include "capture/breadcrumbs/tree.h"

#include <algorithm>

namespace shaderprobe::breadcrumbs {
namespace {

/// Deeper regions are left out, so that a program that never ends them cannot exhaust our stack.
constexpr size_t kMaxDepth = 64;

/// The state of a node that holds no work but its children's.
State combine(const std::vector<Node>& children) {
  uint32_t seen = 0;
  for (const Node& child : children) {
    if (!child.empty) seen |= bit(child.state);
  }
  constexpr uint32_t kPartly = bit(State::kFinished) | bit(State::kNotStarted);
  if ((seen & bit(State::kInFlight)) != 0 || (seen & kPartly) == kPartly) return State::kInFlight;
  if (seen == bit(State::kFinished)) return State::kFinished;
  return seen == bit(State::kNotStarted) ? State::kNotStarted : State::kUnknown;
}

void count(Node& node) {
  for (const Node& child : node.children) {
    if (node.ordinals == 0) node.first_ordinal = child.first_ordinal;
    node.ordinals += child.ordinals;
    node.commands += child.commands;
  }
}

/// Where a node lies among the markers of its recording.
struct Span {
  /// The step of the latest begin marker at or before its start, or 0.
  uint32_t gate = 0;
  /// The step of its end, or 0 while it is empty.
  uint32_t last = 0;
  bool marked_before = false;
  bool marked_after = false;
};

/// Turns one recording's entries into nodes.
class Builder {
 public:
  Builder(const MarkedRecording& recording, const Reading& reading, State whole, uint32_t& ordinal)
      : recording_(recording), reading_(reading), whole_(whole), ordinal_(ordinal) {
    const auto found = reading.progress.find(&recording);
    if (found != reading.progress.end()) progress_ = found->second;
  }

  /// Gives `root` its children and its state.
  Node build(Node root, const std::vector<std::string>& labels) {
    open_.push_back({std::move(root)});
    for (const std::string& label : labels)
      open_.push_back({{.kind = Kind::kLabel, .name = label}});
    for (const Entry& entry : recording_.entries()) visit(entry);
    while (open_.size() > 1) close_top();
    return finish(std::move(open_.back()));
  }

 private:
  struct Region {
    Node node;
    Span span;
    bool started = false;
    /// It may hold work that is not among its children, as an engine's regions do.
    bool opaque = false;
    /// Labels that ended inside this pass but began outside it.
    uint32_t deferred_closes = 0;
  };

  State judge(const Span& span) const {
    if (whole_ != State::kUnknown || !progress_) return whole_;
    if (span.last != 0 && progress_->ended >= span.last) return State::kFinished;
    if (progress_->begun < span.gate) return State::kNotStarted;
    return span.marked_before && span.marked_after ? State::kInFlight : State::kUnknown;
  }

  void visit(const Entry& entry) {
    ++step_;
    if (entry.marked_before) gate_ = step_;
    if (entry.role == Entry::kCommand) add_command(entry);
    if (entry.role == Entry::kOpen) open(entry);
    if (entry.role == Entry::kClose) close(entry);
    if (entry.role == Entry::kNote) note_ = recording_.text(entry.name);
  }

  void start_regions(const Entry& entry) {
    for (auto region = open_.rbegin(); region != open_.rend() && !region->started; ++region) {
      region->span = {.gate = gate_, .marked_before = entry.marked_before};
      region->started = true;
    }
  }

  void add_command(const Entry& entry) {
    const Span span{gate_, step_, entry.marked_before, entry.marked_after};
    start_regions(entry);
    Node node = entry.kind == Kind::kSecondary ? secondary(entry, judge(span)) : command(entry);
    if (node.state == State::kUnknown) node.state = judge(span);
    node.note = std::exchange(note_, {});
    append(std::move(node), span);
  }

  Node command(const Entry& entry) {
    Node node{.kind = entry.kind, .name = entry.function, .commands = 1};
    node.arguments.assign(entry.arguments.begin(), entry.arguments.begin() + entry.argument_count);
    // Its vertexOffset is the only signed argument that we keep.
    if (node.name == "vkCmdDrawIndexed")
      node.arguments[3] = static_cast<int32_t>(entry.arguments[3]);
    if (entry.object != Entry::kNone) node.pipeline = recording_.pipeline(entry.object);
    if (entry.kind <= Kind::kTraceRays) {
      node.first_ordinal = ordinal_++;
      node.ordinals = 1;
    }
    return node;
  }

  Node secondary(const Entry& entry, State outer) {
    const MarkedRecording::Secondary& called = recording_.secondary(entry.object);
    Node node{.kind = Kind::kSecondary, .name = called.name, .handle = number_of(called.handle)};
    if (!called.recording) return node;
    const State whole = outer == State::kInFlight ? State::kUnknown : outer;
    node = Builder(*called.recording, reading_, whole, ordinal_).build(std::move(node), {});
    if (outer == State::kInFlight) node.state = outer;
    return node;
  }

  void open(const Entry& entry) {
    if (entry.kind != Kind::kCommandBuffer) {
      if (open_.size() >= kMaxDepth && entry.kind != Kind::kPass) {
        ++too_deep_;
        return;
      }
      Node node{.kind = entry.kind, .name = recording_.text(entry.name)};
      if (entry.object != Entry::kNone) node.pipeline = recording_.pipeline(entry.object);
      open_.push_back({std::move(node)});
    }
    if (!entry.opaque) return;
    open_.back().opaque = true;
    start_regions(entry);
  }

  void close(const Entry& entry) {
    if (entry.kind == Kind::kCommandBuffer) {
      while (open_.size() > 1) close_top(open_.back().opaque ? &entry : nullptr);
      extend(open_.back(), entry);
    } else if (entry.kind == Kind::kPass) {
      close_pass(entry);
    } else if (too_deep_ > 0) {
      --too_deep_;
    } else if (open_.back().node.kind == entry.kind) {
      close_top(&entry);
    } else {
      ++open_.back().deferred_closes;
    }
  }

  /// Labels need not nest with passes. One that outlasts its pass is shown in two parts.
  void close_pass(const Entry& entry) {
    std::vector<std::string> outlasting;
    for (; open_.size() > 1 && open_.back().node.kind != Kind::kPass; close_top()) {
      outlasting.push_back(open_.back().node.name);
    }
    if (open_.size() > 1) {
      uint32_t deferred = open_.back().deferred_closes;
      close_top(&entry);
      for (; deferred > 0 && open_.size() > 1; --deferred) close_top();
    }
    for (auto name = outlasting.rbegin(); name != outlasting.rend(); ++name) {
      open_.push_back({{.kind = Kind::kLabel, .name = *name}});
    }
  }

  void extend(Region& region, const Entry& entry) const {
    region.span.last = step_;
    region.span.marked_after = entry.marked_after;
  }

  void close_top(const Entry* entry = nullptr) {
    Region region = std::move(open_.back());
    open_.pop_back();
    if (!region.started) return;
    if (region.opaque && entry != nullptr) extend(region, *entry);
    const Span span = region.span;
    append(finish(std::move(region)), span);
  }

  void append(Node node, const Span& span) {
    Region& parent = open_.back();
    parent.node.children.push_back(std::move(node));
    if (parent.opaque) return;
    parent.span.last = span.last;
    parent.span.marked_after = span.marked_after;
  }

  Node finish(Region region) const {
    Node& node = region.node;
    count(node);
    node.state = judge(region.span);
    if (node.state == State::kUnknown) {
      const State inside = combine(node.children);
      if (!region.opaque || inside == State::kInFlight) node.state = inside;
    }
    return std::move(node);
  }

  const MarkedRecording& recording_;
  const Reading& reading_;
  const State whole_;
  uint32_t& ordinal_;
  std::optional<Progress> progress_;
  std::vector<Region> open_;
  uint32_t step_ = 0;
  uint32_t gate_ = 0;
  uint32_t too_deep_ = 0;
  std::string note_;
};

void take_state_of_children(Node& node) {
  node.empty = std::ranges::all_of(node.children, &Node::empty);
  node.state = node.empty ? node.children.back().state : combine(node.children);
}

Node submission_node(const Submission& submission) {
  Node node{.kind = Kind::kSubmission, .number = submission.number, .submission = &submission};
  uint32_t ordinal = 0;
  for (const Submission::Part& part : submission.parts) {
    Node buffer{.kind = Kind::kCommandBuffer,
                .state = part.reading.whole,
                .name = part.name,
                .handle = number_of(part.handle)};
    if (const RecordingRef& recording = part.run.recording) {
      buffer = Builder(*recording, part.reading, part.reading.whole, ordinal)
                   .build(std::move(buffer), part.labels);
      buffer.empty = !recording->has_work();
    }
    node.children.push_back(std::move(buffer));
  }
  count(node);
  take_state_of_children(node);
  return node;
}

Node& child_numbered(std::vector<Node>& nodes, Kind kind, uint64_t number) {
  const auto found = std::find_if(nodes.rbegin(), nodes.rend(),
                                  [&](const Node& node) { return node.number == number; });
  return found != nodes.rend() ? *found : nodes.emplace_back(Node{.kind = kind, .number = number});
}

void sum_up(Node& node) {
  for (const Node& child : node.children) node.commands += child.commands;
  take_state_of_children(node);
}

void find_in_flight(const Node& node, Path& path, std::vector<Path>& found) {
  const size_t before = found.size();
  path.push_back(&node);
  for (const Node& child : node.children) find_in_flight(child, path, found);
  if (node.state == State::kInFlight && found.size() == before) found.push_back(path);
  path.pop_back();
}

}  // namespace

std::vector<Node> build_tree(const Snapshot& snapshot, const Objects& objects) {
  std::vector<Node> frames;
  for (const Submission& submission : snapshot.submissions) {
    Node& frame = child_numbered(frames, Kind::kFrame, submission.frame);
    Node& queue = child_numbered(frame.children, Kind::kQueue, submission.queue->index);
    queue.handle = number_of(submission.queue->handle);
    queue.name = objects.name(VK_OBJECT_TYPE_QUEUE, queue.handle);
    queue.children.push_back(submission_node(submission));
  }
  for (Node& frame : frames) {
    for (Node& queue : frame.children) sum_up(queue);
    sum_up(frame);
  }
  return frames;
}

std::vector<Path> innermost_in_flight(const std::vector<Node>& frames) {
  std::vector<Path> found;
  Path path;
  for (const Node& frame : frames) find_in_flight(frame, path, found);
  return found;
}

}  // namespace shaderprobe::breadcrumbs
