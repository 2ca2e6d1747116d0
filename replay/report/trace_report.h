#pragma once

#include <iosfwd>

#include "instrument/trace/diff.h"
#include "instrument/trace/filter.h"
#include "instrument/values/value_json.h"
#include "replay/analysis/trace.h"

namespace shaderprobe {

/// For each statement: the values written, the values used, and the numbered line.
void write_trace_text(std::ostream& out, const TraceResult& result, const StepFilter& filter = {});

void write_trace_json(std::ostream& out, const TraceResult& result, const StepFilter& filter = {});
/// Whether a file is meant to be JSON of ours, and not a capture.
bool is_saved_result(const std::filesystem::path& path);
/// Reopens what write_trace_json wrote. Throws InputError.
TraceResult load_trace(const std::filesystem::path& path);

void write_diff_text(std::ostream& out, const TraceComparison& comparison);
Json diff_to_json(const TraceComparison& comparison);

/// Which invocation it is, and what became of it.
std::string heading(const Invocation& invocation);
/// As in `vec2 cell = {3, 1}`.
std::string step_text(const SiteTable& table, const Step& step);
/// What to say behind a value that the statement does not give as it is written. Usually nothing.
std::string regrouping_note(const SiteTable& table, const Step& step);

}  // namespace shaderprobe
