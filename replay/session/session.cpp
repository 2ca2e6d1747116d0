#include "replay/session/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "capture/opengl/control.h"
#include "replay/session/declarations.h"
#include "replay/session/marked_replay.h"
#include "replay/session/matching.h"
#include "replay/session/open_capture.h"
#include "replay/session/replies.h"

namespace shaderprobe {
namespace {

/// RenderDoc 1.24 forgets to begin dynamic rendering for a draw of a secondary command buffer that
/// it replays alone. The layer leaves such a draw out.
bool is_outside_a_pass(const ShaderEvent& work) {
  return work.event.is_draw() && work.command.target.width == 0;
}

/// The data behind the slots, which are the plan's first upload.
std::optional<layer::Words> salvage(Worker& worker, const layer::ReplayPlan& plan) {
  const auto slots = static_cast<uint32_t>(plan.uploads.at(0).words.size());
  try {
    return worker.call_layer<layer::Words>(
        layer::Call::Read, std::vector<layer::Range>{{slots, plan.buffer_words - slots}});
  } catch (const ReplayError&) {
    return std::nullopt;
  }
}

/// OpenGL has no way to choose a device. Its renderer's name holds that of the Vulkan device, which
/// starts the identity.
void check_opengl_device(const std::string& identity, const std::string& renderer) {
  const std::string name = identity.substr(0, identity.find_first_of("(."));
  if (renderer.find(name.substr(0, name.find_last_not_of(' ') + 1)) != std::string::npos) return;
  throw InputError(fmt::format(
      "--device cannot choose for an OpenGL capture, which replays on {}; the display, DRI_PRIME "
      "or __EGL_VENDOR_LIBRARY_FILENAMES chooses",
      renderer));
}

void replace_in(Worker& worker, const std::vector<Replacement>& replacements, bool is_opengl) {
  Json list = Json::array();
  spirv::Words all;
  std::vector<opengl::UniformOverride> overrides;
  for (const Replacement& shader : replacements) {
    overrides.insert(overrides.end(), shader.overrides.begin(), shader.overrides.end());
    if (shader.words.empty()) continue;
    const spirv::Words& words = shader.unprobed.empty() ? shader.words : shader.unprobed;
    list.push_back({{"stage", name_of(shader.stage)},
                    {"events", shader.events},
                    {"offset", all.size() * 4},
                    {"size", words.size() * 4}});
    spirv::extend(all, words);
  }
  if (is_opengl) worker.call_layer(layer::Call::Override, overrides);
  worker.write_bulk(std::as_bytes(std::span(all)));
  worker.call("replace", {{"shaders", list}}, "replacing shaders");
}

}  // namespace

Session::Session(std::filesystem::path capture, SessionOptions options)
    : Target(options.source_directories, options.worker.timeout, options.worker.cancel),
      capture_(std::move(capture)),
      options_(std::move(options)) {
  check_capture_file(capture_);
  open();
}

void Session::open() {
  if (options_.progress) options_.progress("opening " + capture_.filename().string());
  current_ = {};
  event_baseline_ = frame_baseline_ = {};
  try {
    worker_.emplace(options_.worker);
    is_armed_ = false;
    if (options_.progress) worker_->while_waiting = [this] { report_compiling(); };
    std::vector<Event> events = open_capture(*worker_, capture_, &api_);
    // After a crash, callers may still hold the old list, which is the same.
    if (events_.empty()) events_ = std::move(events);
    device_ = worker_->call_layer<layer::DeviceReport>(layer::Call::Describe);
    if (api_ != kVulkan) check_opengl_device(options_.worker.device, device_.name);
    const auto driver_compiles = [this](Stage stage, const std::string& text) {
      return worker().call_layer<bool>(layer::Call::Compiles,
                                       layer::Swap{stage, opengl::pack({{text}})});
    };
    if (!backend_) backend_ = ApiBackend::of(device_, compiler_, driver_compiles);
    if (has_replaced_) replace_in(*worker_, replacements_, api_ != kVulkan);
  } catch (const ReplayError& error) {
    worker_.reset();
    if (!is_hang_or_loss(error) || api_ != kVulkan) throw;
    throw ReplayError(error.what() + find_in_flight(capture_, options_, events_), error.code);
  } catch (...) {
    worker_.reset();
    throw;
  }
  if (options_.restrict_device) options_.restrict_device(device_.caps);
}

Worker& Session::worker() {
  if (worker_ && worker_->alive() && is_armed_) disarm();
  if (!worker_ || !worker_->alive()) open();
  return *worker_;
}

void Session::disarm() {
  try {
    worker_->call_layer(layer::Call::Arm, layer::ReplayPlan());
    worker_->call_layer<layer::ReplayReport>(layer::Call::Collect);
    is_armed_ = false;
  } catch (const ReplayError&) {
    worker_.reset();
  }
}

void Session::report_compiling() {
  const layer::Pulse& pulse = worker_->pulse();
  const uint32_t total = pulse.total;
  const uint32_t variant = pulse.variant;
  if (total == 0 || variant >= variant_names_.size()) return;
  std::string message = fmt::format("compiling probes for {} ({} of {})", variant_names_[variant],
                                    std::clamp<uint32_t>(pulse.started, 1, total), total);
  if (std::exchange(reported_, message) != message) options_.progress(message);
}

void Session::forget_replays() {
  state_.reset();
  current_ = {};
  works_.clear();
  frame_.reset();
  event_baseline_ = frame_baseline_ = {};
}

void Session::replace(std::vector<Replacement> replacements) {
  if (replacements.empty() && replacements_.empty()) return;
  for (const uint64_t module : std::exchange(edited_modules_, {})) {
    forget_shaders(module);
    backend_->forget(module);
    set_uniforms_.erase(module);
  }
  replacements_.clear();
  worker();
  replacements_ = std::move(replacements);
  has_replaced_ = true;
  try {
    forget_replays();
    replace_in(*worker_, replacements_, api_ != kVulkan);
    for (const Replacement& shader : replacements_) {
      if (shader.words.empty()) continue;
      backend_->check_replaced(shader.name, shader.words, [&] {
        const uint64_t module = work(shader.events.at(0)).use_of(shader.stage)->module;
        return worker().call_layer<layer::Words>(layer::Call::Module, module);
      });
    }
  } catch (...) {
    forget_replays();
    replacements_.clear();
    worker_.reset();
    throw;
  }
}

const Event& Session::event(uint32_t id) const {
  return find_event(events_, id, "the capture");
}

void Session::warm_up(Worker& host) {
  if (quirks().times_mean_nothing) return;
  if (!spin_shader_) spin_shader_ = backend_->translate_job(spin_shader());
  warmer_.warm(std::chrono::steady_clock::now(), [&] {
    return GpuWarmer::Duration(host.call_layer<double>(layer::Call::Spin, *spin_shader_));
  });
}

layer::ReplayReport Session::replay(uint32_t id, layer::ReplayPlan plan,
                                    const std::string& purpose) {
  const bool whole = id == kWholeFrame;
  const std::string activity =
      fmt::format("replaying {} {}", whole ? "the frame" : fmt::format("event {}", id), purpose);
  Worker& host = worker();
  if (options_.progress) options_.progress(activity);
  current_ = {};
  plan.phase = whole ? layer::Phase::BeforeEvent : layer::Phase::Event;
  layer::ReplayReport report;
  bool armed = false;
  // The last event is always the end of the capture, so all draws come before it.
  const uint32_t last = whole ? events_.back().id : id;
  const auto again = [&](Worker& fresh, std::optional<uint32_t>& replayed) {
    if (has_replaced_) replace_in(fresh, replacements_, false);
    fresh.call_layer(layer::Call::Arm, plan);
    replayed = last;
    fresh.call("replay", {{"event", last}}, activity);
    fresh.call_layer<layer::ReplayReport>(layer::Call::Collect);
  };
  try {
    if (!plan.timed.empty()) warm_up(host);
    is_armed_ = true;
    reported_.clear();
    host.call_layer(layer::Call::Arm, plan);
    if (!reported_.empty()) options_.progress(activity);
    armed = true;
    host.call("replay", {{"event", last}}, activity);
    report = host.call_layer<layer::ReplayReport>(layer::Call::Collect);
    is_armed_ = false;
  } catch (const ReplayError& error) {
    if (!host.alive() && !is_hang_or_loss(error)) throw;
    std::string message = error.what();
    if (host.alive()) message = fmt::format("{} failed: {}", activity, message);
    std::optional<layer::Words> saved =
        plan.survives_loss && armed ? salvage(host, plan) : std::nullopt;
    // The device may be lost, or the layer still armed.
    worker_.reset();
    if (is_hang_or_loss(error) && api_ == kVulkan)
      message += find_in_flight(capture_, options_, events_, again);
    if (saved) throw ReplayLost(message, std::move(*saved));
    throw ReplayError(message, is_hang_or_loss(error) && error.code != ErrorCode::TimedOut
                                   ? ErrorCode::DeviceLost
                                   : error.code);
  }
  ++statistics_.replays;
  if (plan.probes.empty()) current_.event = last;
  statistics_.pipelines_built += report.variants_built;
  if (report.phases_seen != 1) {
    throw ReplayError(fmt::format(
        "RenderDoc {} announced the replay {} times, not once, so the layer cannot tell which "
        "commands belong to it; this version is not supported",
        host.host().version, report.phases_seen));
  }
  return report;
}

bool Session::writes_by_address(const layer::ReplayReport& report) {
  if (!device_.caps.addresses) return false;
  for (const layer::PipelineReport& pipeline : report.pipelines) {
    for (const layer::ShaderUse& use : pipeline.shaders) {
      try {
        if (shader(use).behaviour().writes_by_address) return true;
      } catch (const UnreadableShader&) {
        // It gets no probes either.
      }
    }
  }
  return false;
}

const Outputs& Session::outputs(uint32_t id, bool by_address) {
  // RenderDoc does not say what is bound for rays, so they may write to anything.
  const Json dispatch =
      id == kWholeFrame || event(id).traces_rays() ? Json() : Json(event(id).is_dispatch());
  Outputs& found = outputs_;
  const Json listed = worker().call("outputs", {{"dispatch", dispatch}, {"by_address", by_address}},
                                    "reading the outputs");
  found.resources = outputs_in(listed, worker_->bulk_size());
  size_t total = 0;
  for (const Output& resource : found.resources) total += resource.size;
  worker_->read_bulk(found.bytes, total);
  return found;
}

layer::ReplayReport Session::replay_plain(uint32_t id, const std::string& purpose) {
  worker();
  if (current_.event == id && current_.report) return *current_.report;
  layer::ReplayReport report = replay(id, {}, purpose);
  if (id != kWholeFrame) current_.report = report;
  return report;
}

layer::ReplayReport Session::take_baseline(uint32_t id) {
  layer::ReplayReport report = replay_plain(id, "without probes");
  const bool by_address = writes_by_address(report);
  baseline_for(id) = {id, by_address, outputs(id, by_address)};
  return report;
}

const Json& Session::state(uint32_t id) {
  if (!state_ || state_->first != id) state_ = {id, std::make_shared<const Json>(read_state(id))};
  return *state_->second;
}

Json Session::read_state(uint32_t id) {
  if (event(id).traces_rays())
    throw InputError(
        fmt::format("event {} traces rays, whose state RenderDoc does not report", id));
  const bool dispatch = event(id).is_dispatch();
  const layer::ReplayReport report = replay_plain(id, "for its state");
  Json state = worker().call("state", {{"dispatch", dispatch}}, "reading the state");
  if (report.pipelines.size() != 1) return state;
  for (const layer::ShaderUse& use : report.pipelines[0].shaders) {
    for (Json& listed : state.at("shaders")) {
      if (listed.at("stage") != std::string(name_of(use.stage))) continue;
      try {
        match_declarations(listed, shader(use), api_ != kVulkan);
      } catch (const UnreadableShader&) {
        // RenderDoc's word is all that there is.
      }
    }
  }
  return state;
}

void Session::seek(uint32_t id) {
  worker();
  const Event* found = event_with_id(events_, id);
  const bool is_draw = found != nullptr && found->is_draw();
  if (current_.event == id &&
      (!is_draw || (works_.contains(id) && !is_outside_a_pass(works_.at(id)))))
    return;
  if (id == 0) {
    current_ = {};
    worker().call("replay", {{"event", 0}}, "going to the frame's start");
    return;
  }
  const layer::ReplayReport report = replay_plain(id, "for its picture");
  if (is_draw && is_outside_a_pass(match_event(*found, report)))
    replay(id + 1, {}, "for the picture before it");
}

std::optional<Image> Session::target(uint32_t id, std::optional<uint32_t> location,
                                     uint32_t layer) {
  if (!event(id).is_draw()) return std::nullopt;
  seek(id);
  const Json json =
      worker().call("target", {{"location", location ? Json(*location) : Json()}, {"layer", layer}},
                    "reading the target");
  if (json.is_null()) return std::nullopt;
  std::vector<std::byte> bytes;
  worker_->read_bulk(bytes, json.at("bytes"));
  return image_in(json, bytes);
}

const ShaderEvent& Session::work(uint32_t id) {
  const Event& wanted = event(id);
  worker();
  if (!works_.contains(id)) works_.emplace(id, match_event(wanted, take_baseline(id)));
  const ShaderEvent& alone = works_.at(id);
  if (!is_outside_a_pass(alone)) return alone;
  if (!frame_) frame_ = match_frame(events_, take_baseline(kWholeFrame));
  for (size_t i = 0; frame_ && i < frame_->size(); ++i) {
    const ShaderEvent& work = (*frame_)[i];
    if (work.event.id == id && work.in_frame && work.command.draws <= 1) return work;
  }
  throw ReplayError(fmt::format(
      "RenderDoc {} cannot replay event {} alone, and it cannot be singled out in the frame",
      worker().host().version, id));
}

const std::vector<ShaderEvent>& Session::frame() {
  worker();
  if (frame_) return *frame_;
  frame_ = match_frame(events_, take_baseline(kWholeFrame));
  if (frame_) return *frame_;
  // Slow, but it needs no match.
  std::vector<ShaderEvent> works;
  for (const Event& each : events_) {
    if (each.runs_shaders()) works.push_back(work(each.id));
  }
  return *(frame_ = std::move(works));
}

const Outputs& Session::frame_outputs() {
  return outputs(kWholeFrame, writes_by_address(replay(kWholeFrame, {}, "for its outputs")));
}

Provenance Session::provenance(std::optional<uint32_t> event) const {
  Provenance info{.capture = capture_.filename(), .device = device_.name, .event = event};
  for (const Replacement& shader : replacements_) {
    if (!shader.name.empty())
      info.replaced.push_back(std::string(name_of(shader.stage)) + "=" + shader.name);
    for (const std::string& setting : shader.settings) {
      if (std::ranges::count(info.replaced, setting) == 0) info.replaced.push_back(setting);
    }
  }
  return info;
}

layer::Words Session::read_words(const std::vector<layer::Range>& ranges) {
  return worker().call_layer<layer::Words>(layer::Call::Read, ranges);
}

spirv::Words Session::code_of(const layer::ShaderUse& use) {
  auto words = worker().call_layer<layer::Words>(layer::Call::Module, use.module);
  if (std::ranges::count(replacements_, use.stage, &Replacement::stage) != 0)
    edited_modules_.insert(use.module);
  const auto own = std::ranges::find(replacements_, words, &Replacement::unprobed);
  if (own == replacements_.end()) return backend_->to_spirv(use, std::move(words));
  edited_modules_.insert(use.module);
  if (!own->uniforms.empty()) set_uniforms_[use.module] = own->uniforms;
  return own->words;
}

std::vector<std::optional<double>> Session::time_plain(const ShaderEvents& works) {
  const bool whole = works.at(0)->in_frame;
  layer::ReplayPlan plan;
  for (const ShaderEvent* work : works) plan.timed.push_back(whole ? work->command.recorded : 0);
  std::ranges::sort(plan.timed);
  plan.timed.erase(std::unique(plan.timed.begin(), plan.timed.end()), plan.timed.end());
  std::unordered_map<uint32_t, double> times;
  for (const layer::Command& command :
       replay(whole ? kWholeFrame : works.at(0)->event.id, plan, "to time it").commands) {
    const uint32_t shares = whole ? std::max(command.draws, 1U) : 1;
    if (command.nanoseconds >= 0) times[command.recorded] = command.nanoseconds / shares;
  }
  std::vector<std::optional<double>> result;
  for (const ShaderEvent* work : works) {
    const auto found = times.find(whole ? work->command.recorded : 0);
    result.push_back(found == times.end() ? std::nullopt : std::optional(found->second));
  }
  return result;
}

std::vector<layer::Statistic> Session::driver_statistics(const ShaderEvent& work) {
  if (!device_.caps.statistics) return {};
  return worker().call_layer<std::vector<layer::Statistic>>(
      layer::Call::Statistics, layer::PipelineName{work.pipeline.id, work.command.pipeline_serial});
}

std::optional<ClockCalibration> Session::calibration(Clock clock) {
  if (!has_clock(clock)) return {};
  if (!calibrations_.contains(clock)) {
    const layer::Job job{backend_->translate_job(calibration_shader(clock)), kCalibrationWords};
    calibrations_[clock] = calibrate(worker().call_layer<layer::Words>(layer::Call::Dispatch, job));
  }
  return calibrations_[clock];
}

}  // namespace shaderprobe
