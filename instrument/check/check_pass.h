#pragma once

#include "instrument/check/table.h"
#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

struct RecordedFault {
  const FaultSite* site;
  uint64_t count;
  /// One invocation that had it, and the site's operands there.
  Key key;
  std::vector<Value> operands;
};

struct CheckModule {
  spirv::Words words;
  FaultTable table;
  CheckOptions::Step step;
  uint32_t arm_words;

  uint64_t data_words(const CheckPart& part) const;

  /// Of Step::Locate: a bit for each site.
  std::span<const uint32_t> located(const StageHeader& header, const Records& records) const {
    return records.at(header.data, table.bit_words());
  }

  std::span<const uint32_t> unknown_arms(const StageHeader& header, const Records& records) const {
    return records.at(header.data + table.bit_words(), arm_words);
  }

  // Of Step::Record.
  std::vector<RecordedFault> decode(const StageHeader& header, const Records& records) const;
  std::span<const uint32_t> mask(const StageHeader& header, const Records& records) const {
    return records.at(header.data + table.words, header.part<CheckPart>().mask.cells());
  }
  /// The data to start a second run with, in which each example is the lowest invocation.
  std::vector<uint32_t> best_ranks(const StageHeader& header, const Records& records) const;
};

CheckModule instrument_check(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const CheckOptions& options = {});

}  // namespace shaderprobe
