#include "instrument/passes/lanes_pass.h"

#include <bit>

#include "instrument/passes/call_tree.h"
#include "instrument/passes/lanes.h"
#include "instrument/passes/sums.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kHelperSum = 0, kInvocationSum = 1, kFirstLaneSum = 2;
constexpr uint32_t kMaxHashedWords = 16;

class LanesPass {
 public:
  LanesPass(const Module& module, const SourceMap& source, const ProbeOptions& probe,
            const LaneOptions& options)
      : options_(options),
        runtime_(module, source, probe),
        plans_(plan_costs(runtime_)),
        tree_(runtime_, plans_),
        lanes_(runtime_),
        sums_(runtime_, sum_count()),
        base_(runtime_.editor.private_variable(runtime_.editor.uint_type())) {}

  LanesModule run() {
    const ProbeOptions& probe = runtime_.options;
    const bool has_helpers =
        probe.fine_derivatives && runtime_.entries[0].point.stage == Stage::Fragment;
    for (const WatchedLine& line : options_.watched) hashes_.push_back(hash_values(line));
    for (const FunctionPlan& plan : probe.subgroup_ballot ? plans_ : std::vector<FunctionPlan>())
      count_lanes(plan);

    const Id flush = sums_.define_finish();
    const Id finish = define_function(runtime_.editor, 0, [&](Code& code, const auto&) {
      code.when(runtime_.armed(code), [&] { report_hashes(code); });
      code.call(flush);
      lanes_.end(code);
    });
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      code.store(base_, tree_.base_of_entry(entry.point.function).counter);
      sums_.begin(code);
      lanes_.begin(code, entry);
      if (has_helpers) sums_.add(code.number(kHelperSum), lanes_.helpers(code));
      sums_.add(code.number(kInvocationSum), 1U);
      if (entry.point.stage == Stage::Fragment) mark_pixel(code, key.key);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    return {runtime_.editor.finish(),
            {.sums = sum_count()},
            options_.watched,
            probe.subgroup_ballot,
            has_helpers};
  }

 private:
  uint32_t sum_count() const { return kFirstLaneSum + tree_.table().counters; }

  void count_lanes(const FunctionPlan& plan) {
    tree_.pass_bases(runtime_.editor, plan, base_, &CallTree::Base::counter, [&](Id base) {
      std::set<uint32_t> counted;
      for (const FunctionPlan::Run& run : plan.runs) {
        if (!counted.insert(run.counter).second ||
            (!options_.stepped.empty() && !tree_.has_run(plan, run.counter, options_.stepped)))
          continue;
        Code code(runtime_.editor, run.position);
        sums_.add(Uint{&code, base} + (kFirstLaneSum + run.counter),
                  code.select(lanes_.is_first(code), lanes_.subgroup_size(code), 0U));
      }
    });
  }

  bool is_watched(const WatchedLine& line, uint32_t position) {
    const Module& module = runtime_.module;
    const Instruction& in = module[position];
    const SourceMap::Place& place = runtime_.source.places[position];
    if (!place.runs_line || place.location != line.location || in.type() == 0 ||
        runtime_.values.words(in.type()) - 1 >= kMaxHashedWords)
      return false;
    if (line.of_reads) return spirv::reads_image(in.op()) || reads_buffer(module, in);
    const Instruction* scalar = &module.definition(in.type());
    while (scalar->op() == Op::OpTypeVector || scalar->op() == Op::OpTypeMatrix)
      scalar = &module.definition((*scalar)[kElementType]);
    const bool computes =
        in.op() == Op::OpExtInst || (in.op() >= Op::OpFNegate && in.op() <= Op::OpDot);
    return computes && scalar->op() == Op::OpTypeFloat;
  }

  /// Returns a variable that sums up all the values in turn. It is 0 until there is one.
  Id hash_values(const WatchedLine& line) {
    const Id hash = runtime_.editor.private_variable(runtime_.editor.uint_type());
    for (const Function* function : runtime_.functions) {
      for (const Block& block : function->blocks) {
        for (uint32_t position = block.tail; position-- > block.body;) {
          if (!is_watched(line, position)) continue;
          const Instruction& in = runtime_.module[position];
          Code code(runtime_.editor, position + 1);
          spirv::Words words;
          runtime_.values.flatten(code, in.result(), in.type(), words);
          Uint mixed = code.load_uint(hash);
          for (const Id word : words) {
            mixed = (mixed ^ Uint{&code, word}) * 0x9E3779B1U;
            mixed = mixed ^ (mixed >> 15U);
          }
          code.store(hash, mixed << 1U | mixed >> 31U | 1U);
          if (!line.of_reads) break;
        }
      }
    }
    return hash;
  }

  Uint behind_shards(Code& code) {
    const Uint shards = runtime_.header(code, PART_FIELD(ProfilePart, shard_mask)) + 1U;
    return runtime_.header(code, HEADER_FIELD(data)) + shards * (2 * sum_count());
  }

  /// Nearly all invocations find their bits set already, and so need no atomic.
  void set_bits(Uint index, Uint bits) {
    const Uint known = runtime_.buffer.load(index);
    index.code->when((known | bits).is_not(known),
                     [&] { runtime_.buffer.atomic(Op::OpAtomicOr, index, bits); });
  }

  /// One word gathers the ones of all hashes, and one their zeros. If all are equal, no bit is in
  /// both.
  void report_hashes(Code& code) {
    const Uint first = behind_shards(code);
    for (uint32_t i = 0; i < hashes_.size(); ++i) {
      const Uint hash = code.load_uint(hashes_[i]);
      set_bits(first + 2 * i, hash);
      set_bits(first + (2 * i + 1), code.select(hash.is(0U), 0U, hash ^ ~0U));
    }
  }

  void mark_pixel(Code& code, const KeyOf<Uint>& key) {
    const Uint width = runtime_.header(code, PART_FIELD(ProfilePart, width));
    code.when(
        (key.x < width) & (key.y < runtime_.header(code, PART_FIELD(ProfilePart, height))), [&] {
          const Uint pixel = key.y * width + key.x;
          set_bits(behind_shards(code) + static_cast<uint32_t>(2 * hashes_.size()) + (pixel >> 5U),
                   code.number(1) << (pixel & 31U));
        });
  }

  const LaneOptions& options_;
  Runtime runtime_;
  std::vector<FunctionPlan> plans_;
  CallTree tree_;
  Lanes lanes_;
  Sums sums_;
  Id base_;
  std::vector<Id> hashes_;
};

}  // namespace

uint64_t LanesModule::data_words(const ProfilePart& part) const {
  return counts.data_words(part) + 2 * watched.size() +
         (uint64_t{part.width} * part.height + 31) / 32;
}

LaneCounts LanesModule::decode(const StageHeader& header, const Records& records) const {
  const auto part = header.part<ProfilePart>();
  const std::vector<uint64_t> sums = counts.decode(header, records);
  const auto rest = records.at(header.data, data_words(part)).subspan(counts.data_words(part));
  LaneCounts found;
  if (has_lanes) found.lanes.assign(sums.begin() + kFirstLaneSum, sums.end());
  if (has_helpers && sums[kInvocationSum] != 0) {
    found.helper_share = static_cast<double>(sums[kHelperSum]) /
                         static_cast<double>(sums[kHelperSum] + kHelperUnit * sums[kInvocationSum]);
  }
  for (size_t i = 0; i < watched.size(); ++i) {
    if (rest[2 * i] != 0 && (rest[2 * i] & rest[2 * i + 1]) == 0)
      found.uniform.push_back(watched[i]);
  }
  for (const uint32_t bits : rest.subspan(2 * watched.size())) found.pixels += std::popcount(bits);
  return found;
}

LanesModule instrument_lanes(const Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const LaneOptions& options) {
  return LanesPass(module, source, probe, options).run();
}

}  // namespace shaderprobe
