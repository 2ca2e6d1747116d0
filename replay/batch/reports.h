#pragma once

#include <ostream>

#include "replay/batch/folder.h"

namespace shaderprobe::batch {

struct Totals {
  size_t captures = 0;
  /// Captures with an error, or with an event that was left out or cut short.
  size_t errors = 0;
  /// Captures with a regression.
  size_t failed = 0;
  /// With `uncompared`.
  size_t regressions = 0;
  size_t findings = 0;
  std::vector<std::string> added;
  std::set<std::string> missing, uncompared;

  bool passed() const { return errors + regressions == 0; }
  /// As in `12 capture(s): 3 regression(s) in 1, 0 error(s), 2 finding(s)`.
  std::string text() const;
};

/// results.json, junit.xml, summary.md and index.html.
Totals write_reports(const Folder& folder);
void write_html(std::ostream& out, const Folder& folder, const Totals& totals);

}  // namespace shaderprobe::batch
