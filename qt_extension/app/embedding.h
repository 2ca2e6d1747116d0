#pragma once

#include <QSocketNotifier>
#include <QWindow>
#include <memory>

class QWidget;
struct xcb_connection_t;

namespace shaderprobe::ui {

/// Keeps a window inside an X11 window of another process, and as large as that.
///
/// Two processes need share no Qt for this, so it works however the host links its own.
class Embedding : public QObject {
 public:
  explicit Embedding(QWidget& window);
  ~Embedding() override;

  /// Shows the window inside `parent`. Where that cannot be done, as on Wayland or for 0, it
  /// floats.
  void enter(uint32_t parent);
  bool is_embedded() const { return parent_ != 0; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void leave();
  bool follow_size(uint32_t parent);
  void read_events();

  QWidget& window_;
  xcb_connection_t* connection_ = nullptr;
  std::unique_ptr<QSocketNotifier> notifier_;
  std::unique_ptr<QWindow> foreign_;
  uint32_t parent_ = 0;
};

}  // namespace shaderprobe::ui
