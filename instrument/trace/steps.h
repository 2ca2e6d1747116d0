#pragma once

#include <map>
#include <memory>
#include <span>

#include "instrument/trace/sites.h"

namespace shaderprobe {

/// The image or the buffer that a read or a store went to.
struct Touch {
  std::string resource;
  uint64_t id = 0;
  /// The nearest one, from the top left.
  std::optional<std::array<uint32_t, 2>> texel;
  /// Nothing where the GPU chose it. The texel is then one of the view's first mip.
  std::optional<uint32_t> mip;
  uint32_t layer = 0;
  /// In bytes.
  std::optional<uint64_t> offset;
};

/// One thing that an invocation did. A view into its Steps.
class Step {
 public:
  Step(const SiteTable& table, const Site& site, const uint32_t* words, uint64_t unset,
       const Value* as_written, const Touch* touch)
      : table_(&table),
        site_(&site),
        words_(words),
        unset_(unset),
        as_written_(as_written),
        touch_(touch) {}

  const Site& site() const { return *site_; }
  StepKind kind() const { return site_->kind; }
  Location location() const { return site_->location; }
  /// The site's name, with this step's indices in it.
  std::string name() const;
  Value value() const;
  Value operand() const;
  /// Null unless the statement, worked out from the values shown, gives another: see formula.h.
  const Value* as_written() const { return as_written_; }
  /// Null if it is not known.
  const Touch* touch() const { return touch_; }

 private:
  const SiteTable* table_;
  const Site* site_;
  const uint32_t* words_;
  uint64_t unset_;
  const Value* as_written_;
  const Touch* touch_;
};

/// An invocation's steps. They stay as the records that the GPU wrote, with an index on top, so
/// they take at most three times the records' size and any step is found by a binary search.
class Steps {
 public:
  Steps() = default;
  explicit Steps(std::shared_ptr<const SiteTable> table) : table_(std::move(table)) {}

  const SiteTable& table() const { return *table_; }
  uint32_t size() const { return size_; }
  Step operator[](uint32_t index) const;
  /// Calls `visit` with each index and step in order, which is faster than indexing.
  void for_each(const std::function<void(uint32_t, const Step&)>& visit) const;

  /// The records, tags included.
  const std::vector<uint32_t>& words() const { return words_; }
  size_t memory_bytes() const;

  /// Adds a record's steps, or all but its first.
  void append(uint32_t record, std::span<const uint32_t> values, bool skip_first = false);
  /// Says which words of a step's value the shader has not written.
  void mark_unset(uint32_t step, uint64_t words);
  void mark_regrouped(uint32_t step, Value as_written) {
    as_written_[step] = std::move(as_written);
  }
  void mark_touch(uint32_t step, Touch touch) { touches_[step] = std::move(touch); }
  void shrink();

 private:
  struct Entry {
    uint32_t first_step;
    uint32_t tag_at : 31;
    uint32_t skipped : 1;
  };

  Step step_of(const Entry& entry, uint32_t index) const;

  std::shared_ptr<const SiteTable> table_;
  std::vector<uint32_t> words_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> unset_steps_;
  std::vector<uint64_t> unset_words_;
  std::map<uint32_t, Value> as_written_;
  std::map<uint32_t, Touch> touches_;
  uint32_t size_ = 0;
};

}  // namespace shaderprobe
