#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Finds accesses of two threads to one place in shared memory, of which one writes, with no
/// barrier between them. It goes by the accesses alone, so a run that was lucky hides nothing.
///
/// The record buffer holds a shadow of each workgroup's memory. For each kind of access, a place
/// has the lowest and the highest thread that has made one since the last barrier.
class RaceCheck {
 public:
  RaceCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter);

  /// For the wrapper, before the shader.
  void begin(spirv::Code& code, const Runtime::Entry& entry);
  /// Of one workgroup. 0 if no race can be.
  uint32_t shadow_words() const { return places_ * kPlaceWords; }
  /// Why some of its shared memory is not watched, or nothing.
  std::string gap;

  /// Barriers beyond this many make CheckPart::barriers_cut.
  static constexpr uint32_t kMostBarriers = 4094;

 private:
  enum class Kind : uint8_t { Write, Read, Atomic };
  struct Variable {
    uint32_t first_place = 0, places = 0;
    /// The scalars in one place: those of each access, if all are alike.
    uint32_t scalars = 0;
    std::set<Kind> kinds;
  };
  struct SharedAccess {
    uint32_t position;
    spirv::Id pointer;
    Kind kind;
  };

  void list_accesses();
  void probe(const SharedAccess& access, uint32_t number);
  spirv::Id define_touch(Kind kind, const std::set<Kind>& others);

  /// Two for each kind, two for the values that were written, and one for the last race.
  static constexpr uint32_t kPlaceWords = 9;

  Runtime& runtime_;
  const LValues& lvalues_;
  FaultReporter& reporter_;
  std::vector<SharedAccess> accesses_;
  std::map<spirv::Id, Variable> variables_;
  std::map<std::pair<Kind, std::set<Kind>>, spirv::Id> touches_;
  uint32_t places_ = 0;
  bool has_subgroup_barriers_ = false;
  spirv::Id epoch_, thread_, shadow_, rival_;
};

}  // namespace shaderprobe
