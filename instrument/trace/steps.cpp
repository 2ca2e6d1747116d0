#include "instrument/trace/steps.h"

#include <algorithm>

namespace shaderprobe {

std::string Step::name() const {
  std::string name = site_->name;
  for (size_t i = site_->index_at.size(); i-- > 0;) {
    name.insert(site_->index_at[i], std::to_string(static_cast<int32_t>(words_[i])));
  }
  return name;
}

Value Step::value() const {
  if (site_->type == kNone) return {};
  const uint32_t* first = words_ + site_->value_offset();
  Value value{site_->type, {first, first + table_->types[site_->type].words}};
  for (size_t i = 0; unset_ != 0 && i < value.words.size(); ++i) {
    value.unset.push_back(i < 64 && (unset_ >> i & 1) != 0);
  }
  return value;
}

Value Step::operand() const {
  if (site_->operand_type == kNone) return {};
  const uint32_t* first = words_ + site_->value_offset() +
                          (site_->type == kNone ? 0 : table_->types[site_->type].words);
  return {site_->operand_type, {first, first + table_->types[site_->operand_type].words}};
}

Step Steps::step_of(const Entry& entry, uint32_t index) const {
  const Record& record = table_->records[words_[entry.tag_at] - 1];
  const Site& site = table_->sites[record.first_site + entry.skipped + index - entry.first_step];
  const auto unset = std::ranges::lower_bound(unset_steps_, index);
  const bool has_unset = unset != unset_steps_.end() && *unset == index;
  const auto regrouped = as_written_.find(index);
  const auto touch = touches_.find(index);
  return {*table_,
          site,
          words_.data() + entry.tag_at + 1 + site.offset,
          has_unset ? unset_words_[unset - unset_steps_.begin()] : 0,
          regrouped != as_written_.end() ? &regrouped->second : nullptr,
          touch != touches_.end() ? &touch->second : nullptr};
}

Step Steps::operator[](uint32_t index) const {
  return step_of(*(std::ranges::upper_bound(entries_, index, {}, &Entry::first_step) - 1), index);
}

void Steps::for_each(const std::function<void(uint32_t, const Step&)>& visit) const {
  size_t entry = 0;
  for (uint32_t index = 0; index < size_; ++index) {
    if (entry + 1 < entries_.size() && entries_[entry + 1].first_step == index) ++entry;
    visit(index, step_of(entries_[entry], index));
  }
}

size_t Steps::memory_bytes() const {
  return (words_.capacity() + unset_steps_.capacity()) * sizeof(uint32_t) +
         entries_.capacity() * sizeof(Entry) + unset_words_.capacity() * sizeof(uint64_t);
}

void Steps::append(uint32_t record, std::span<const uint32_t> values, bool skip_first) {
  const uint32_t skipped = skip_first ? 1 : 0;
  const uint32_t count = table_->records[record].site_count - skipped;
  if (count == 0) return;
  entries_.push_back({size_, static_cast<uint32_t>(words_.size()), skipped});
  words_.push_back(record + 1);
  words_.insert(words_.end(), values.begin(), values.end());
  size_ += count;
}

void Steps::mark_unset(uint32_t step, uint64_t words) {
  if (words == 0) return;
  const auto at = std::ranges::lower_bound(unset_steps_, step) - unset_steps_.begin();
  if (at == std::ssize(unset_steps_) || unset_steps_[at] != step) {
    unset_steps_.insert(unset_steps_.begin() + at, step);
    unset_words_.insert(unset_words_.begin() + at, 0);
  }
  unset_words_[at] |= words;
}

void Steps::shrink() {
  words_.shrink_to_fit();
  entries_.shrink_to_fit();
  unset_steps_.shrink_to_fit();
  unset_words_.shrink_to_fit();
}

}  // namespace shaderprobe
