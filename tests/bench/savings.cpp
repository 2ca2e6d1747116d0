// Whether a profile's savings are those that an edit brings.

#include <fmt/format.h>

#include <algorithm>

#include "replay/analysis/edits.h"
#include "replay/analysis/profile.h"
#include "replay/text/text.h"
#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

struct KnownPart {
  std::string function;
  /// If not 0, the shader is optimised and stripped, and the part is the loop of so many passes.
  uint64_t passes = 0;
};

struct SavingsWorkload {
  std::string file;
  /// In the order of the shader's SKIP.
  std::vector<KnownPart> parts;
};

struct Verdicts {
  int wrong_leaders = 0;
  double worst_error = 0;
};

class SavingsCheck {
 public:
  SavingsCheck(Context& context, const SavingsWorkload& workload)
      : workload_(workload),
        is_compute_(workload.file.ends_with(".comp")),
        width_(context.is_cpu ? 128
               : is_compute_  ? 2048
                              : 1920),
        height_(context.is_cpu || is_compute_ ? width_ : 1080),
        capture_(is_compute_ ? capture_square(context, compiled(0), width_)
                             : capture_draws(context, compiled(0), width_, height_)),
        event_(capture_.events[0]),
        session_(capture_.path) {}

  void run(Context& context, Verdicts& verdicts) {
    const ProfileResult result = shaderprobe::run(
        session_,
        ProfileRequest{.event = event_,
                       .only_telling_ticks = true,
                       .savings = context.is_cpu ? std::optional(kDefaultSavings) : std::nullopt});
    const ShaderProfile& shader = result.shaders.at(0);
    const double whole = best_time();
    std::vector<double> truths;
    std::string detail;
    double error = 0;
    for (const KnownPart& part : workload_.parts) {
      const test::Words words = compiled(truths.size() + 1);
      apply_edits(session_, {{{is_compute_ ? Stage::Compute : Stage::Fragment,
                               {"edit.spv", std::string(reinterpret_cast<const char*>(words.data()),
                                                        words.size() * 4)},
                               event_}}});
      const double truth = truths.emplace_back(std::max(1 - best_time() / whole, 0.0));
      const ProfileNode& node = node_of(shader, part);
      const Saving* saving = shader.saving_of(node);
      const bool is_doubled = saving != nullptr && saving->method == SavingMethod::Doubled;
      if (!is_doubled)
        error = std::max(error, 100 * std::abs((saving != nullptr ? saving->share : 0) - truth));
      detail +=
          fmt::format("{} {}{} of {} (ticks {}); ", part.function, is_doubled ? "doubled " : "",
                      saving != nullptr ? percent(saving->share, 1) : "-", percent(truth, 1),
                      percent(node.total.weight(), shader.tree[0].total.weight()));
    }
    const KnownPart& best = workload_.parts[std::ranges::max_element(truths) - truths.begin()];
    const Saving& first = shader.savings.at(0);
    const bool leads = is_about(shader, first, node_of(shader, best));
    verdicts.wrong_leaders += leads ? 0 : 1;
    verdicts.worst_error = std::max(verdicts.worst_error, error);
    context.report(workload_.file + ": largest error", error, " points", Context::Bound::None, 0,
                   fmt::format("{}first {}{}; {}", detail, first.name, leads ? "" : " (WRONG)",
                               duration(whole)));
  }

 private:
  test::Words compiled(size_t skipped) const {
    const bool is_shipped = workload_.parts[0].passes != 0;
    const test::Words words =
        test::compile_glsl(workload_.file, shader_text("common.glsl") + shader_text(workload_.file),
                           {is_shipped ? "-g0" : "-g", is_compute_ ? "-DCOMPUTE" : "-DFRAGMENT",
                            fmt::format("-DW={}u", width_), fmt::format("-DH={}u", height_),
                            fmt::format("-DSKIP={}", skipped)});
    return is_shipped ? test::optimise(words, {"-O", "--strip-debug"}) : words;
  }

  double best_time() {
    constexpr uint32_t kReplays = 7;
    return std::ranges::min(plain_times(session_, {&session_.work(event_)}, kReplays).at(0));
  }

  static const ProfileNode& node_of(const ShaderProfile& shader, const KnownPart& part) {
    for (const ProfileNode& node : shader.tree) {
      if (part.passes != 0 ? node.iterations == part.passes * node.calls
                           : node.name == part.function)
        return node;
    }
    throw std::runtime_error("the profile lacks " + part.function);
  }

  /// Whether the saving is the part's own, that of some code in it, or that of a loop or a branch
  /// around it.
  static bool is_about(const ShaderProfile& shader, const Saving& saving, const ProfileNode& part) {
    const auto is_within = [&](const ProfileNode* inner, const ProfileNode& outer) {
      while (inner != &outer && inner->parent != kNone) inner = &shader.tree[inner->parent];
      return inner == &outer;
    };
    // A line belongs to the last function or loop that begins before it.
    uint32_t start = 0;
    for (const ProfileNode& node : shader.tree) {
      if (node.location.line <= saving.location.line) start = std::max(start, node.location.line);
    }
    // A function has a node for each of its callers.
    return std::ranges::any_of(shader.tree, [&](const ProfileNode& holder) {
      return holder.location.line == start &&
             (is_within(&holder, part) || (holder.parent != kNone && is_within(&part, holder)));
    });
  }

  const SavingsWorkload& workload_;
  bool is_compute_;
  uint32_t width_, height_;
  test::Capture capture_;
  uint32_t event_;
  Session session_;
};

void check_set(Context& context, const std::string& name,
               const std::vector<SavingsWorkload>& workloads) {
  Verdicts verdicts;
  for (const SavingsWorkload& workload : workloads)
    SavingsCheck(context, workload).run(context, verdicts);
  const Context::Bound bound = context.on_gpu(Context::Bound::AtMost);
  context.report(name + ": shaders with the wrong part first", verdicts.wrong_leaders, "", bound, 0,
                 "");
  context.report(name + ": largest error of a skipped part", verdicts.worst_error, " points", bound,
                 5, "");
}

}  // namespace

void measure_savings(Context& context) {
  check_set(context, "tuned on",
            {{"divergent.frag", {{"rare"}, {"usual"}, {"always"}}},
             {"lights.frag", {{"shadow"}, {"specular"}}},
             {"shipped.frag", {{"waves", 150}, {"taps", 40}, {"series", 70}}},
             {"mixed.comp", {{"chain"}, {"chase"}, {"products"}}},
             {"scattered.comp", {{"walk"}, {"polish"}}},
             {"streams.comp", {{"gather"}, {"curve"}}},
             {"march.frag", {{"march"}, {"occlusion"}, {"fog"}}},
             {"bokeh.frag", {{"spread"}, {"grade"}, {"grain"}}},
             {"layers.frag", {{"rock"}, {"snow"}, {"grass"}}},
             {"convolve.comp", {{"convolve"}, {"compress"}}},
             {"bodies.comp", {{"pull", 64}, {"integrate", 300}, {"neighbours", 5}}},
             {"search.comp", {{"collatz"}, {"search"}, {"normalise"}}}});
  check_set(context, "not tuned on",
            {{"parallax.frag", {{"height"}, {"lamps"}}},
             {"fractal.frag", {{"escape"}, {"palette"}, {"vignette"}}},
             {"cells.frag", {{"nearest", 49}, {"streak", 14}}},
             {"columns.comp", {{"column"}, {"row"}, {"soften"}}},
             {"particles.comp", {{"spawn"}, {"advect"}}},
             {"rotors.comp", {{"turn"}, {"residue"}, {"polynomial"}}}});
}

}  // namespace shaderprobe::bench
