#include "replay/analysis/edits.h"

#include <fmt/format.h>

#include <bit>

#include "instrument/check/loop_guard.h"
#include "instrument/compile/interface.h"
#include "instrument/spirv/validate.h"
#include "replay/os/files.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;

/// The works that use the shader that the edit is meant for.
std::vector<ShaderEvent> users_of(Session& session, const ShaderEdit& edit) {
  if (traces_rays(edit.stage)) throw InputError("RenderDoc cannot replace ray tracing shaders");
  if (edit.event && edit.shader.empty()) return {session.work(*edit.event)};
  std::map<Shader*, std::vector<ShaderEvent>> users;
  for (const ShaderEvent& work : session.frame()) {
    if (work.use_of(edit.stage) != nullptr)
      users[&session.shader(work, edit.stage)].push_back(work);
  }
  if (!edit.shader.empty()) return users.at(&session.shader(session.work(*edit.event), edit.stage));
  const size_t count = users.size();
  const fs::path name = fs::path(edit.source.name).filename();
  if (count > 1)
    std::erase_if(users, [&](const auto& entry) {
      return fs::path(entry.first->file_name()).filename() != name;
    });
  if (users.size() == 1) return users.begin()->second;
  throw InputError(fmt::format(
      "the frame has {} {} shaders, and {} from a file called {}; --event says which to replace, "
      "or give its name from `profile` in place of the stage",
      count, name_of(edit.stage), users.empty() ? "none is" : "several are", name.string()));
}

spirv::Module module_of(Compiler& compiler, const ShaderEdit& edit, const Shader& old) {
  const std::string& text = edit.source.text;
  if (text.starts_with("\x03\x02\x23\x07") || text.starts_with("\x07\x23\x02\x03"))
    return spirv::Module::from_bytes(text);
  if (text.find('\0') != std::string::npos)
    throw InputError("it is neither SPIR-V nor GLSL in UTF-8");
  return spirv::Module(compiler.compile_glsl_source(edit.source, edit.stage, old.entry().name,
                                                    old.module().version()));
}

/// RenderDoc replaces a whole module, and keeps the pipeline's entry point unless there is only
/// one.
void check_entry_points(const spirv::Module& next, const Shader& old) {
  const std::vector<spirv::EntryPoint>& entries = next.entry_points();
  const bool both_single = entries.size() == 1 && old.module().entry_points().size() == 1;
  for (const spirv::EntryPoint& wanted : old.module().entry_points()) {
    const auto found = std::ranges::find_if(entries, [&](const spirv::EntryPoint& entry) {
      return entry.stage == wanted.stage && (both_single || entry.name == wanted.name);
    });
    if (found == entries.end())
      throw InputError(fmt::format("it lacks the captured module's {} entry point {}",
                                   name_of(wanted.stage), wanted.name));
    check_can_stand_in(next, *found, old.module(), wanted);
  }
}

Replacement replacement_for(Session& session, const ShaderEdit& edit,
                            std::optional<uint32_t> loop_limit) {
  const std::vector<ShaderEvent> users = users_of(session, edit);
  const Shader& old = session.shader(users[0], edit.stage);
  Replacement replacement{edit.stage, edit.source.name};
  std::set<std::pair<uint64_t, uint64_t>> pipelines;
  for (const ShaderEvent& work : users) {
    if (pipelines.emplace(work.pipeline.id, work.command.pipeline_serial).second)
      replacement.events.push_back(work.event.id);
  }
  if (auto text = session.backend().as_replacement(edit.source, edit.stage)) {
    replacement.words = std::move(*text);
    return replacement;
  }
  try {
    const spirv::Module module = module_of(session.compiler(), edit, old);
    if (const spirv::Validation found = spirv::validate(module.words());
        found.verdict == spirv::Validation::Verdict::Invalid)
      throw InputError("it is not valid SPIR-V: " + found.message);
    check_entry_points(module, old);
    replacement.words = module.words();
    if (loop_limit) replacement.unprobed = with_loop_limit(module, *loop_limit);
  } catch (const CompileError&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} cannot replace the {} shader: {}", edit.source.name,
                                 name_of(edit.stage), error.what()));
  }
  return replacement;
}

}  // namespace

std::pair<uint32_t, Stage> find_shader(Session& session, const std::string& name) {
  std::map<Shader*, std::pair<uint32_t, Stage>> found;
  for (const ShaderEvent& work : session.frame()) {
    for (const layer::ShaderUse& use : work.pipeline.shaders) {
      try {
        Shader& shader = session.shader(use);
        if (shader.name() == name) found.try_emplace(&shader, work.event.id, use.stage);
      } catch (const UnreadableShader&) {
        // `profile` has no name for it either.
      }
    }
  }
  if (found.size() == 1) return found.begin()->second;
  if (found.empty())
    throw InputError("no stage or shader is called " + name +
                     "; `shaderprobe profile` lists the frame's shaders");
  throw InputError(
      fmt::format("{} shaders are called {}; give --event and the stage", found.size(), name));
}

ShaderEdit resolved(Session& session, ShaderEdit edit) {
  if (!edit.shader.empty()) std::tie(edit.event, edit.stage) = find_shader(session, edit.shader);
  return edit;
}

ShaderEdit read_edit(Stage stage, const fs::path& path) {
  const auto include = [](const std::string& name) -> std::optional<std::string> {
    std::error_code ignored;
    return fs::is_regular_file(name, ignored)
               ? std::optional(os::read_file(name, limits::kModuleBytes))
               : std::nullopt;
  };
  return {stage, {path, os::read_file(path, limits::kModuleBytes), include}};
}

void apply_edits(Session& session, const Edits& edits, std::optional<uint32_t> loop_limit) {
  std::vector<Replacement> before = session.replacements();
  session.replace({});
  std::vector<Replacement> after;
  try {
    for (const ShaderEdit& edit : edits.shaders)
      after.push_back(replacement_for(session, resolved(session, edit), loop_limit));
    session.replace(std::move(after));
    if (!edits.settings.empty()) session.replace(with_settings(session, edits.settings));
  } catch (const InputError&) {
    session.replace(std::move(before));
    throw;
  }
}

const SourceFile* main_file(const Source& source) {
  const auto found = std::ranges::find_if(source.files, [](const SourceFile& file) {
    return std::ranges::any_of(file.lines, [](const std::string& line) {
      return line.find("#version") != std::string::npos;
    });
  });
  return found == source.files.end() || source.origin == SourceOrigin::Disassembly ? nullptr
                                                                                   : &*found;
}

GlslSource glsl_of(const Source& source, uint32_t edited, const std::string& text) {
  std::map<std::string, std::string> texts;
  for (uint32_t file = 0; file < source.files.size(); ++file) {
    std::string& own = texts[fs::path(source.files[file].name).lexically_normal()];
    for (const std::string& line : source.files[file].lines) own.append(line).push_back('\n');
    if (file == edited) own = text;
  }
  const std::string& name = main_file(source)->name;
  return {name, texts[fs::path(name).lexically_normal()],
          [texts](const std::string& path) -> std::optional<std::string> {
            auto found = texts.find(path);
            const auto has_same_name = [&](const auto& entry) {
              return fs::path(entry.first).filename() == fs::path(path).filename();
            };
            if (found == texts.end()) found = std::ranges::find_if(texts, has_same_name);
            return found == texts.end() ? std::nullopt : std::optional(found->second);
          }};
}

}  // namespace shaderprobe
