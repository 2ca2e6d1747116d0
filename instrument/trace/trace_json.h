#pragma once

#include <iosfwd>

#include "instrument/trace/filter.h"
#include "instrument/values/value_json.h"

namespace shaderprobe {

/// Writes one object: the fields of `head`, then the trace with all that it takes to reopen it.
/// Steps are written one by one, so that a long trace needs no document in memory.
void write_trace_json(std::ostream& out, const Trace& trace, const Json& head,
                      const StepFilter& filter = {});

/// Reads what write_trace_json wrote. The other fields go to `head`. Throws InputError.
Trace read_trace_json(std::string_view text, Json* head = nullptr);

Json step_to_json(const SiteTable& table, const Step& step);
Json invocation_id_to_json(const Invocation& invocation);
/// It has no steps. Throws InputError, or nlohmann's exceptions.
Invocation invocation_id_from_json(const Json& json);

/// One object: the fields of `head`, then the table, for a program that decodes records itself.
void write_site_table_json(std::ostream& out, const SiteTable& table, const Json& head);

}  // namespace shaderprobe
