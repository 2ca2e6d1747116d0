#include "capture/opengl/device.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include "capture/layer/pulse.h"
#include "capture/layer/quirks.h"
#include "capture/layer/renderdoc_labels.h"
#include "capture/opengl/overrides.h"

namespace shaderprobe::opengl {
namespace {

using layer::Call;

/// Beyond this many, the variants of earlier plans are dropped.
constexpr size_t kKeptVariants = 512;

void use(const Bound& bound, const std::function<GLuint(GLuint)>& program_for) {
  if (bound.pipeline == 0) return gl.UseProgram(program_for(bound.programs.begin()->second));
  for (const auto& [stage, program] : bound.programs) {
    gl.UseProgramStages(bound.pipeline, std::ranges::find(kStages, stage, &StageNames::stage)->bit,
                        program_for(program));
  }
}

bool compiles(const layer::Swap& shader) {
  try {
    Program().add(shader.stage, shader.words);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

bool is_counting_samples() {
  return std::ranges::any_of(
      std::array{GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE},
      [](GLenum kind) {
        GLint query = 0;
        gl.GetQueryiv(kind, GL_CURRENT_QUERY, &query);
        forget_errors();
        return query != 0;
      });
}

}  // namespace

void Device::answer(layer::Decoder& request, layer::Encoder& reply) {
  const layer::DeviceReport& device = context.report();
  switch (request.read<Call>()) {
    case Call::Describe:
      return void(reply << device);
    case Call::Arm:
      plan_ = request.read<layer::ReplayPlan>();
      std::ranges::sort(plan_->probes, {}, &layer::Probe::recorded);
      if (variants_.size() > kKeptVariants + plan_->variants.size()) variants_.clear();
      return;
    case Call::Collect:
      return void(reply << collect());
    case Call::Module:
      return void(reply << programs.code(request.read<uint64_t>()));
    case Call::Read:
      return void(reply << records_.read(request.read<std::vector<layer::Range>>()));
    case Call::Dispatch:
      return void(reply << run_job(request.read<layer::Job>()));
    case Call::Spin:
      return void(reply << spin(request.read<layer::Words>()));
    case Call::Compiles:
      return void(reply << compiles(request.read<layer::Swap>()));
    case Call::Override:
      return void(request >> overrides_);
    default:
      throw std::runtime_error("the hook is of another version than the session");
  }
}

layer::ReplayReport Device::collect() {
  plan_.reset();
  in_phase_ = false;
  layer::pulse().total = 0;
  layer::ReplayReport report = std::exchange(report_, {});
  for (auto& [id, pipeline] : std::exchange(used_, {}))
    report.pipelines.push_back(std::move(pipeline));
  for (const std::string& name : std::exchange(uncaptured_, {})) report.uncaptured.push_back(name);
  if (!error_.empty()) throw std::runtime_error(std::exchange(error_, {}));
  return report;
}

void Device::run_own(const Program& program) {
  const Records::Binding binding(records_, 0);
  binding.show(0);
  const GLint before = integer(GL_CURRENT_PROGRAM);
  gl.UseProgram(program.name());
  gl.DispatchCompute(1, 1, 1);
  gl.UseProgram(before);
}

layer::Words Device::run_job(const layer::Job& job) {
  const Program program;
  program.add(Stage::Compute, job.shader);
  program.link();
  records_.prepare(job.buffer_words, {});
  run_own(program);
  return records_.read({{0, job.buffer_words}});
}

double Device::spin(const layer::Words& shader) {
  if (!spinner_) {
    spinner_.emplace().add(Stage::Compute, shader);
    spinner_->link();
  }
  if (records_.is_empty()) records_.prepare(1, {});
  gl.Finish();
  const auto start = std::chrono::steady_clock::now();
  run_own(*spinner_);
  gl.Finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Device::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (error_.empty()) error_ = error.what();
  }
}

void Device::see_message(std::string_view message) {
  // On NVIDIA, a frame's first draws may otherwise run before its resources have been put back.
  if (message.starts_with(renderdoc_labels::kInternal) && !renderdoc_labels::ends_replay(message))
    gl.Finish();
  if (!plan_) return;
  if (renderdoc_labels::starts_replay(message, plan_->phase == layer::Phase::Event)) {
    in_phase_ = ++report_.phases_seen == 1;
    own_depth_ = 0;
    if (in_phase_ && plan_->buffer_words != 0)
      attempt([&] { records_.prepare(plan_->buffer_words, plan_->uploads); });
  } else if (renderdoc_labels::ends_replay(message) && std::exchange(in_phase_, false)) {
    // RenderDoc's other context shares the buffer, but neither the queries nor the order of work.
    gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    gl.Finish();
    read_queries();
  }
}

void Device::enter_group(std::string_view name) {
  if (own_depth_ > 0 || name.starts_with("FillWithDiscardPattern")) ++own_depth_;
}

void Device::leave_group() {
  if (own_depth_ > 0) --own_depth_;
}

void Device::measure(const std::function<void()>& work) {
  Queries queries{report_.commands.size() - 1};
  const auto is_in = [&](const std::vector<uint32_t>& list) {
    return std::ranges::binary_search(list, queries.command);
  };
  const bool is_timed = is_in(plan_->timed) && context.report().caps.timestamps;
  if (is_in(plan_->counted) && !is_counting_samples()) {
    gl.GenQueries(1, &queries.samples);
    gl.BeginQuery(GL_ANY_SAMPLES_PASSED, queries.samples);
  }
  const auto stamp = [&](GLuint& query) {
    if (!is_timed) return;
    // Llvmpipe would stamp the time in the last tile of the draws before and after.
    if (quirks_of(context.report().caps).timestamps_by_tile) gl.Finish();
    gl.GenQueries(1, &query);
    gl.QueryCounter(query, GL_TIMESTAMP);
    if (quirks_of(context.report().caps).timestamps_by_tile) gl.Finish();
  };
  stamp(queries.times[0]);
  work();
  stamp(queries.times[1]);
  if (queries.samples != 0) gl.EndQuery(GL_ANY_SAMPLES_PASSED);
  if (is_timed || queries.samples != 0) queries_.push_back(queries);
}

void Device::read_queries() {
  for (const auto& [index, times, samples] : std::exchange(queries_, {})) {
    layer::Command& command = report_.commands.at(index);
    if (samples != 0) {
      GLuint any = 0;
      gl.GetQueryObjectuiv(samples, GL_QUERY_RESULT, &any);
      command.samples_passed = any;
      gl.DeleteQueries(1, &samples);
    }
    if (times[0] == 0) continue;
    std::array<GLuint64, 2> ends{};
    for (size_t i = 0; i < ends.size(); ++i)
      gl.GetQueryObjectui64v(times[i], GL_QUERY_RESULT, &ends[i]);
    if (ends[1] >= ends[0]) command.nanoseconds = static_cast<double>(ends[1] - ends[0]);
    gl.DeleteQueries(2, times.data());
  }
}

void Device::run(const layer::Command& command, const Issue& issue) {
  if (overrides_.empty()) return run_as_planned(command, issue);
  attempt([&] {
    const Bound bound = programs.bound(command.is_dispatch, context.report().caps.geometry);
    with_overrides(overrides_, programs.modules(bound), [&] { run_as_planned(command, issue); });
  });
}

void Device::run_as_planned(layer::Command command, const Issue& issue) {
  if (!in_phase_ || own_depth_ > 0) return issue(0, command.draws);
  attempt([&] {
    const Bound bound = programs.bound(command.is_dispatch, context.report().caps.geometry);
    const layer::PipelineReport pipeline = programs.describe(bound, command.is_dispatch);
    used_.emplace(pipeline.id, pipeline);
    command.recorded = static_cast<uint32_t>(report_.commands.size());
    command.pipeline = pipeline.id;
    if (!command.is_dispatch) context.describe_draw(command);
    report_.commands.push_back(command);
    const auto probe =
        std::ranges::lower_bound(plan_->probes, command.recorded, {}, &layer::Probe::recorded);
    if (probe == plan_->probes.end() || probe->recorded != command.recorded)
      return measure([&] { issue(0, command.draws); });
    if (plan_->variants.at(probe->variant).pipeline != pipeline.id)
      throw std::runtime_error("this replay runs other commands than the one before it");
    run_probed(bound, pipeline.free_set, *probe, issue);
  });
}

std::map<GLuint, GLuint> Device::stand_ins(const Bound& bound, uint32_t index) {
  const layer::Variant& wanted = plan_->variants[index];
  std::map<GLuint, GLuint> found;
  for (const auto& [stage, original] : bound.programs) {
    if (found.contains(original)) continue;
    const std::tuple key(original, bound.pipeline != 0, wanted.key);
    if (!variants_.contains(key)) {
      layer::Pulse& pulse = layer::pulse();
      pulse.variant = index;
      pulse.started = report_.variants_built + 1;
      pulse.total = static_cast<uint32_t>(plan_->variants.size());
    }
    const auto [variant, is_new] = variants_.try_emplace(key, bound, original, wanted);
    report_.variants_built += is_new ? 1 : 0;
    ++layer::pulse().beats;
    const auto& names = variant->second.update(original, programs.link_of(original)).uncaptured();
    uncaptured_.insert(names.begin(), names.end());
    found[original] = variant->second.name();
  }
  return found;
}

void Device::run_probed(const Bound& bound, uint32_t binding, const layer::Probe& probe,
                        const Issue& issue) {
  const uint32_t draws = report_.commands.back().draws;
  std::map<GLuint, GLuint> probed;
  try {
    if (report_.refusal.empty()) probed = stand_ins(bound, probe.variant);
  } catch (const std::runtime_error& error) {
    report_.refusal = error.what();
  }
  if (!report_.refusal.empty()) return issue(0, draws);
  // The program cannot be changed during transform feedback.
  const bool feeds_back = !report_.commands.back().is_dispatch &&
                          integer(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0 &&
                          integer(GL_TRANSFORM_FEEDBACK_PAUSED) == 0;
  if (feeds_back) gl.PauseTransformFeedback();
  use(bound, [&](GLuint original) { return probed.at(original); });
  {
    const Records::Binding records(records_, binding);
    measure([&] {
      for (uint32_t draw = 0; draw < probe.slots.size(); ++draw) {
        records.show(probe.slots[draw]);
        issue(draw, probe.slots.size() == 1 ? draws : 1);
      }
    });
  }
  use(bound, std::identity());
  check("run the probed program");
  if (!feeds_back) return;
  // So the original runs too, for the feedback alone.
  gl.ResumeTransformFeedback();
  const bool discarded = gl.IsEnabled(GL_RASTERIZER_DISCARD) != 0;
  gl.Enable(GL_RASTERIZER_DISCARD);
  issue(0, draws);
  if (!discarded) gl.Disable(GL_RASTERIZER_DISCARD);
}

}  // namespace shaderprobe::opengl
