#include "instrument/trace/filter.h"

#include <algorithm>

#include "instrument/error.h"

namespace shaderprobe {
namespace {

bool is_part_of(std::string_view name, std::string_view whole) {
  return name.starts_with(whole) &&
         (name.size() == whole.size() || name[whole.size()] == '.' || name[whole.size()] == '[');
}

/// `name` is the site's, or that of one of its steps, which has the indices too.
bool concerns(const SiteTable& table, const Site& site, std::string_view name,
              const std::string& variable) {
  const auto is_it = [&](uint32_t used) {
    return is_part_of(variable, table.variables[used].name);
  };
  if (std::ranges::any_of(site.uses, is_it)) return true;
  if (site.kind == StepKind::Enter || site.kind == StepKind::Exit || site.kind == StepKind::Result)
    return false;
  // A write to a part is recorded with the whole variable.
  return is_part_of(name, variable) || (site.is_whole && is_part_of(variable, name)) ||
         (site.variable != kNone && table.variables[site.variable].name == variable);
}

bool is_file(std::string_view path, const std::string& wanted) {
  return wanted.empty() || path == wanted || path.ends_with("/" + wanted);
}

}  // namespace

void StepFilter::check_fits(const Trace& trace) const {
  const auto require = [&](const std::string& what,
                           const std::function<bool(const SiteTable&)>& has) {
    const auto in_shader = [&](const Invocation& each) { return has(each.steps.table()); };
    if (!trace.invocations.empty() && std::ranges::none_of(trace.invocations, in_shader))
      throw InputError("the trace has no " + what);
  };
  for (const std::string& variable : variables) {
    require("variable called " + variable, [&](const SiteTable& table) {
      const std::string whole = variable.substr(0, variable.find_first_of(".["));
      return std::ranges::count(table.variables, whole, &Variable::name) != 0 ||
             std::ranges::any_of(table.sites, [&](const Site& site) {
               return concerns(table, site, site.name, whole);
             });
    });
  }
  require("function called " + function, [&](const SiteTable& table) {
    return function.empty() || std::ranges::count(table.scopes, function, &Scope::name) != 0;
  });
  if (!lines) return;
  require("file called " + lines->file, [&](const SiteTable& table) {
    return std::ranges::any_of(table.source.files, [&](const SourceFile& file) {
      return is_file(file.name, lines->file);
    });
  });
}

std::vector<bool> StepFilter::shown(const Steps& steps) const {
  std::vector<bool> result(steps.size(), true);
  if (!narrows()) return result;
  const SiteTable& table = steps.table();
  // Counts the open calls from the outermost one of `function` on.
  uint32_t depth = 0;
  steps.for_each([&](uint32_t index, const Step& step) {
    const Site& site = step.site();
    if (site.kind == StepKind::Enter && (depth > 0 || site.name == function)) ++depth;
    const Location at = site.location;
    const auto is_concerned = [&](const std::string& variable) {
      return concerns(table, site, step.name(), variable);
    };
    result[index] = (function.empty() || depth > 0) &&
                    (!lines || (at.known() && at.line >= lines->first && at.line <= lines->last &&
                                is_file(table.source.file_name(at), lines->file))) &&
                    (variables.empty() || std::ranges::any_of(variables, is_concerned));
    if (site.kind == StepKind::Exit && depth > 0) --depth;
  });
  return result;
}

}  // namespace shaderprobe
