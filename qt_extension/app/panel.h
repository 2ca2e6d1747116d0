#pragma once

#include <QMainWindow>
#include <QMap>
#include <QSettings>
#include <QTabBar>

#include "qt_extension/document/playback.h"
#include "qt_extension/views/theme.h"

namespace shaderprobe::ui {

class Banner;
class ImagePane;
class SourcePane;

/// What the views are arranged for, in the order of cli::kLayoutNames.
enum class Layout : uint8_t { Pixel, Profile, Findings, Compare };

/// The one that has most room for a view.
Layout layout_for(const QString& view);

struct PanelOptions {
  SessionOptions session;
  /// Inside RenderDoc, which has its own list of events and chooses the capture.
  bool hosted = false;
  /// Where the layout, the theme and recent files are kept. Empty to keep none.
  QString settings_file;
};

/// The window, the same for both hosts.
class Panel : public QMainWindow {
 public:
  explicit Panel(const PanelOptions& options);
  ~Panel() override;

  Document& document() { return document_; }
  Playback& playback() { return playback_; }
  QString headline() const;

  void export_image(const std::filesystem::path& path);
  void set_theme(Theme theme);
  /// Brings a view to the front. Throws InputError, with the names, if there is no such view.
  void show_view(const QString& name);

  QStringList recent_files() const;

  // In layouts.cpp.
  void set_layout(Layout layout);
  void save_layout();
  void reset_layout();

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_views();
  void add_view(const QString& name, const QString& title, QWidget* widget);
  QDockWidget* dock(const QString& name) const;
  void trim_titles();
  void add_layout_tabs();
  QString arrangement_key() const;
  void rearrange(Layout layout, bool is_narrow);
  void size_docks();
  void add_status_bar();
  void report(const QString& problem, bool replay_failed);
  void follow(ResultKind part);

  // In menus.cpp.
  void add_file_menu();
  void add_view_menu();
  void add_trace_menu();

  QVariant setting(const QString& key) const;
  void set_setting(const QString& key, const QVariant& value);

  bool hosted_;
  std::unique_ptr<QSettings> settings_;
  Theme theme_ = Theme::System;
  Document document_;
  Playback playback_;
  Banner* banner_ = nullptr;
  SourcePane* source_ = nullptr;
  ImagePane* image_ = nullptr;
  std::vector<QDockWidget*> docks_;
  QTabBar* layouts_ = nullptr;
  Layout layout_ = Layout::Pixel;
  bool is_narrow_ = false;
  bool has_sizes_ = false;
  /// The window's size when the views last got their shares of it.
  QSize sized_for_;
  /// What the user has made of each layout, by arrangement_key().
  QMap<QString, QByteArray> arrangements_;
};

}  // namespace shaderprobe::ui
