#pragma once

#include "replay/batch/folder.h"

namespace shaderprobe::batch {

struct Totals {
  size_t captures = 0, errors = 0, failed = 0, regressions = 0, findings = 0;
  std::vector<std::string> added, missing;

  /// As in `12 capture(s): 3 regression(s) in 1, 0 error(s), 2 finding(s)`.
  std::string text() const;
};

/// Gives each record of a finished run in turn, with its id.
void for_each_record(const Folder& folder,
                     const std::function<void(const std::string&, const Json&)>& visit);
/// As in `event 26 (World/Sky), fbm at sky.frag:33: the fragment shader runs ...`.
std::string describe_regression(const Json& regression);
/// For XML and HTML, in text and in attributes.
std::string escaped(std::string_view text);

/// results.json, junit.xml, summary.md and index.html.
Totals write_reports(const Folder& folder);
void write_html(std::ostream& out, const Folder& folder, const Totals& totals);

}  // namespace shaderprobe::batch
