#include "replay/launch/cue.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "replay/error.h"

namespace shaderprobe::launch {
namespace {

std::atomic<bool> was_signalled;

bool line_was_entered() {
  pollfd input{STDIN_FILENO, POLLIN};
  std::array<char, 256> line{};
  return poll(&input, 1, 0) > 0 && read(STDIN_FILENO, line.data(), line.size()) > 0;
}

}  // namespace

/// One key on the X display, whichever window has the focus. Xlib is loaded only here, as a machine
/// with no display may lack it.
class Cue::Keyboard {
 public:
  explicit Keyboard(const std::string& key) : xlib_(dlopen("libX11.so.6", RTLD_NOW)) {
    if (xlib_ == nullptr) return;
    const auto symbol = call<unsigned long>("XStringToKeysym", key.c_str());
    if (symbol == 0)
      throw InputError(fmt::format("--key takes a name such as F12, Pause or c, not '{}'", key));
    display_ = call<void*>("XOpenDisplay", nullptr);
    if (display_ != nullptr) code_ = call<uint8_t>("XKeysymToKeycode", display_, symbol);
  }
  Keyboard(const Keyboard&) = delete;
  ~Keyboard() {
    if (display_ != nullptr) call<int>("XCloseDisplay", display_);
  }

  bool has_key() const { return code_ != 0; }
  bool is_down() const {
    std::array<uint8_t, 32> keys{};
    if (has_key()) call<int>("XQueryKeymap", display_, keys.data());
    return (keys[code_ / 8] >> code_ % 8 & 1) != 0;
  }

 private:
  template <class Result, class... Argument>
  Result call(const char* name, Argument... argument) const {
    return reinterpret_cast<Result (*)(Argument...)>(dlsym(xlib_, name))(argument...);
  }

  void* xlib_;
  void* display_ = nullptr;
  uint8_t code_ = 0;
};

Cue::Cue(const CaptureRequest& request) : delay_(request.after), key_(request.key.value_or("")) {
  if (request.key) keyboard_ = std::make_unique<Keyboard>(key_);
  // Reading in the background would stop us.
  reads_terminal_ = request.key && tcgetpgrp(STDIN_FILENO) == getpgrp();
  was_signalled = false;
  struct sigaction note {};
  note.sa_handler = [](int) { was_signalled = true; };
  note.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &note, &previous_);
}

Cue::~Cue() {
  sigaction(SIGUSR1, &previous_, nullptr);
}

std::string Cue::describe() const {
  std::string text;
  if (delay_) text += fmt::format("after {:g} s, ", std::chrono::duration<double>(*delay_).count());
  if (keyboard_ && keyboard_->has_key()) text += fmt::format("on {}, ", key_);
  if (reads_terminal_) text += "on Enter here, ";
  return fmt::format("{}{}on `kill -USR1 {}`", text, text.empty() ? "" : "or ", getpid());
}

bool Cue::has_come() {
  return was_signalled || (delay_ && std::chrono::steady_clock::now() - start_ >= *delay_) ||
         (keyboard_ && keyboard_->is_down()) || (reads_terminal_ && line_was_entered());
}

}  // namespace shaderprobe::launch
