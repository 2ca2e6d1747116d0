#include "qt_extension/app/embedding.h"

#include <xcb/xcb.h>

#include <QGuiApplication>
#include <QLayout>
#include <QWidget>

namespace shaderprobe::ui {
namespace {

template <class Reply>
auto owned(Reply* reply) {
  return std::unique_ptr<Reply, void (*)(void*)>(reply, std::free);
}

}  // namespace

Embedding::Embedding(QWidget& window) : window_(window) {
  if (QGuiApplication::platformName() != "xcb") return;
  // Qt tells nothing of another process's window, so we watch it through a connection of our own.
  connection_ = xcb_connect(nullptr, nullptr);
  if (xcb_connection_has_error(connection_) != 0) return;
  notifier_ = std::make_unique<QSocketNotifier>(xcb_get_file_descriptor(connection_),
                                                QSocketNotifier::Read);
  connect(notifier_.get(), &QSocketNotifier::activated, this, [this] { read_events(); });
}

Embedding::~Embedding() {
  leave();
  notifier_.reset();
  if (connection_ != nullptr) xcb_disconnect(connection_);
}

void Embedding::leave() {
  if (std::exchange(parent_, 0) == 0) return;
  window_.hide();
  // X may have destroyed our window along with its parent. Showing it again makes a new one.
  window_.windowHandle()->destroy();
  window_.windowHandle()->setParent(nullptr);
  window_.windowHandle()->create();
  foreign_.reset();
}

void Embedding::enter(uint32_t parent) {
  leave();
  if (notifier_ && parent != 0) {
    const uint32_t mask = XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_change_window_attributes(connection_, parent, XCB_CW_EVENT_MASK, &mask);
    // The host decides the size.
    window_.layout()->setSizeConstraint(QLayout::SetNoConstraint);
    window_.setMinimumSize(1, 1);
    if (follow_size(parent)) foreign_.reset(QWindow::fromWinId(parent));
  }
  if (foreign_) {
    parent_ = parent;
    window_.hide();
    window_.setWindowFlag(Qt::FramelessWindowHint);
    window_.winId();
    window_.windowHandle()->setParent(foreign_.get());
    window_.windowHandle()->installEventFilter(this);
    window_.move(0, 0);
  }
  window_.show();
  if (notifier_) read_events();
}

bool Embedding::follow_size(uint32_t parent) {
  const auto size =
      owned(xcb_get_geometry_reply(connection_, xcb_get_geometry(connection_, parent), nullptr));
  if (size) window_.resize(QSize(size->width, size->height) / window_.devicePixelRatioF());
  return size != nullptr;
}

void Embedding::read_events() {
  while (const auto event = owned(xcb_poll_for_event(connection_))) {
    const int type = event->response_type & 0x7F;
    if (type == XCB_CONFIGURE_NOTIFY && parent_ != 0) follow_size(parent_);
    if (type == XCB_DESTROY_NOTIFY &&
        reinterpret_cast<xcb_destroy_notify_event_t*>(event.get())->window == parent_)
      leave();
  }
  if (xcb_connection_has_error(connection_) != 0) notifier_->setEnabled(false);
}

bool Embedding::eventFilter(QObject*, QEvent* event) {
  // No window manager gives the keyboard to a window inside another.
  if (event->type() == QEvent::MouseButtonPress && parent_ != 0) {
    xcb_set_input_focus(connection_, XCB_INPUT_FOCUS_PARENT, window_.winId(), XCB_CURRENT_TIME);
    xcb_flush(connection_);
  }
  return false;
}

}  // namespace shaderprobe::ui
