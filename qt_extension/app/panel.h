#pragma once

#include <QMainWindow>
#include <QSettings>

#include "qt_extension/document/playback.h"
#include "qt_extension/views/theme.h"

namespace shaderprobe::ui {

class Banner;
class ImagePane;
class SourcePane;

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
  void save_layout();
  void reset_layout();

 protected:
  void showEvent(QShowEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_views();
  void add_view(const QString& name, const QString& title, QWidget* widget);
  QDockWidget* dock(const QString& name) const;
  void trim_titles();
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
  bool has_sizes_ = false;
};

}  // namespace shaderprobe::ui
