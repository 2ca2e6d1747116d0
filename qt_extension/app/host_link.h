#pragma once

#include "qt_extension/app/embedding.h"
#include "qt_extension/app/panel.h"
#include "replay/os/descriptor.h"

namespace shaderprobe::ui {

/// The panel's end of its conversation with the RenderDoc extension: lines of JSON on a socket.
/// The panel quits when the host closes it. docs/panel.md lists the messages.
class HostLink : public QObject {
 public:
  HostLink(Panel& panel, os::Descriptor channel);

 private:
  void receive();
  void handle_message(const Json& message);
  void follow();
  void report();
  void send(const Json& message) const;

  Panel& panel_;
  os::Descriptor channel_;
  QSocketNotifier notifier_;
  Embedding embedding_;
  std::string received_;
  bool obeying_ = false;
  /// What the host knows of the user's choices.
  std::optional<uint32_t> event_;
  std::optional<std::array<uint32_t, 2>> pixel_;
};

}  // namespace shaderprobe::ui
