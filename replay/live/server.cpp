#include "replay/live/server.h"

#include <fmt/format.h>

#include <list>

#include "replay/launch/supervision.h"
#include "replay/os/listener.h"

namespace shaderprobe::live {
namespace {

using namespace std::chrono_literals;
using layer::Notice;

os::Launch describe_launch(const LiveProgram& program, const std::string& address) {
  os::Launch launch{.arguments = program.arguments,
                    .environment = layer_environment(layer::kLayerName)};
  const std::string& device = program.options.worker.device;
  launch.environment[layer::kLiveVariable] = address;
  launch.environment[layer::kDeviceVariable] =
      device.empty() ? std::nullopt : std::optional(device);
  return launch;
}

class Server {
 public:
  Server(const LiveProgram& program, const Handlers& handlers)
      : program_(program),
        handlers_(handlers),
        listener_(std::in_place),
        process_(describe_launch(program, listener_->address()), vulkan_process_) {}

  void run() {
    while (!is_finished_) {
      // Asked first, so that what it sent before it ended is still heard.
      const std::optional<os::ExitStatus> status = process_.status();
      listen();
      if (!is_finished_ && status && connected_.empty()) throw ReplayError(why_no_frame(*status));
      if (!is_finished_) check_timeout();
    }
    // With no link, the layer lets the program run on.
    listener_.reset();
    connected_.clear();
    process_.wait(program_.keep_running ? 0ms : launch::kGrace, [] { return false; });
  }

 private:
  using Time = std::chrono::steady_clock;

  void check_timeout() const {
    if (launch::DeferredInterrupt::pending()) throw ReplayError("interrupted");
    const auto timeout = program_.options.worker.timeout;
    if (timeout == 0ms || Time::now() - last_heard_ < timeout) return;
    throw ReplayError(fmt::format(
        "timed out after {} s while waiting for {} to {} frame {}; --timeout allows more{}",
        std::chrono::duration<double>(timeout).count(), program_.arguments[0],
        owner_ ? "finish" : "reach", program_.frame,
        program_.count_submissions ? "" : ", and --submissions serves if it never presents"));
  }

  void listen() {
    std::vector<int> sockets;
    for (const ConnectedDevice& connected : connected_)
      sockets.push_back(connected.connection.number());
    listener_->wait(sockets, 10ms);
    while (std::optional<os::Descriptor> socket = listener_->accept())
      connected_.push_back({{std::move(*socket), [this] { check_timeout(); }}, devices_++});
    for (ConnectedDevice& connected : connected_) {
      const std::optional<Connection::Bytes> notice = connected.connection.take();
      if (!notice || is_finished_) continue;
      last_heard_ = Time::now();
      answer(connected, layer::Decoder(*notice));
      last_heard_ = Time::now();
    }
    connected_.remove_if(
        [](const ConnectedDevice& connected) { return !connected.connection.is_open(); });
  }

  bool claims(const ConnectedDevice& connected) {
    if (!owner_) owner_ = connected.number;
    return owner_ == connected.number;
  }

  void answer(ConnectedDevice& connected, layer::Decoder notice) {
    Connection& link = connected.connection;
    switch (notice.read<Notice>()) {
      case Notice::Device:
        vulkan_process_ = notice.read<int>();
        connected.device = link.call<layer::DeviceReport>(layer::Call::Describe);
        return link.resume(handlers_.device(connected));
      case Notice::Variant:
        return link.resume(handlers_.variant(connected, notice.read<layer::NewVariant>()));
      case Notice::Submission:
        return link.resume(claims(connected)
                               ? handlers_.submission(connected, notice.read<layer::Submission>())
                               : layer::Arming{});
      case Notice::Finished:
        is_finished_ = claims(connected);
        if (is_finished_) handlers_.finished(connected);
        return link.resume();
      case Notice::Ended: {
        const auto seen = notice.read<layer::Progress>();
        if (!progress_ || seen.submissions > progress_->submissions) progress_ = seen;
        return link.resume();
      }
      case Notice::Failed:
        throw ReplayError("the program cannot be probed: " + notice.read<std::string>());
    }
    throw ReplayError("the layer is of another version than this program");
  }

  std::string why_no_frame(const os::ExitStatus& status) const {
    const std::string ended = program_.arguments[0] + " " + status.describe();
    if (devices_ == 0) return ended + ", and never created a Vulkan device under our layer";
    std::string text = fmt::format("{} before frame {} had finished", ended, program_.frame);
    if (!progress_ || progress_->submissions == 0) return text;
    if (program_.count_submissions || progress_->frames == 0) {
      text += fmt::format("; it made {} submission(s)", progress_->submissions);
      return program_.count_submissions
                 ? text
                 : text + " and never presented, so choose one of those with --submissions";
    }
    return text + fmt::format("; it presented {} frame(s)", progress_->frames);
  }

  const LiveProgram& program_;
  const Handlers& handlers_;
  // In this order, an interrupt takes effect after the program and the socket are gone.
  launch::DeferredInterrupt interrupt_;
  std::optional<os::Listener> listener_;
  std::list<ConnectedDevice> connected_;
  std::atomic<int> vulkan_process_ = 0;
  launch::Program process_;

  Time::time_point last_heard_ = Time::now();
  uint32_t devices_ = 0;
  std::optional<uint32_t> owner_;
  std::optional<layer::Progress> progress_;
  bool is_finished_ = false;
};

}  // namespace

void serve(const LiveProgram& program, const Handlers& handlers) {
  Server(program, handlers).run();
}

}  // namespace shaderprobe::live
