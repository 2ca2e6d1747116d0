#include "instrument/passes/trace_stream.h"
#include "instrument/passes/trace_records.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// Longer records take several calls, as a function may have only 255 parameters.
constexpr size_t kMaxCallWords = 96;
/// A bit of the cursor.
constexpr uint32_t kPastTheRoom = 1U << 31;

constexpr uint32_t word_at(size_t byte_offset) {
  return static_cast<uint32_t>(byte_offset / 4);
}

}  // namespace

TraceStream::TraceStream(Runtime& runtime, const BlockFilter& filter, bool may_pad)
    : runtime_(runtime),
      buffer_(runtime.buffer),
      filter_(filter),
      alignment_(may_pad && runtime.has_large_entry() ? 4 : 1) {
  spirv::Editor& editor = runtime.editor;
  for (Id* flag : {&tracing_, &enabled_, &paused_})
    *flag = editor.private_variable(editor.bool_type());
  for (Id* index : {&start_, &cursor_, &limit_})
    *index = editor.private_variable(editor.uint_type());
  finish_ = runtime.define_finish([&](Code& code) { end(code); });
}

Bool TraceStream::passes_filter(Code& code, const KeyOf<Uint>& key) {
  const Uint filter = runtime_.header(code, HEADER_FIELD(data));
  const Bool unfiltered = runtime_.header(code, PART_FIELD(TracePart, filter_words)).is(0U);
  Bool passes = code.truth(true);
  for (const Uint bit : filter_bits(key)) {
    const Uint word = buffer_.load(code.select(unfiltered, 0U, filter + (bit >> 5U)));
    passes = passes & ((word >> (bit & 31U)) & 1U).is(1U);
  }
  return unfiltered | passes;
}

Uint TraceStream::arm_bits(Code& code) {
  return runtime_.header(code, HEADER_FIELD(data)) +
         runtime_.header(code, PART_FIELD(TracePart, filter_words));
}

Uint TraceStream::listed_key(Code& code, Uint index) {
  return arm_bits(code) + filter_.words() + index * kKeyWords;
}

void TraceStream::begin(Code& code, const InvocationKey& key) {
  code.when(runtime_.in_box(code) & passes_filter(code, key.key), [&] {
    const Uint counter = runtime_.header_index(code, PART_FIELD(TracePart, started));
    const Uint number = buffer_.atomic(Op::OpAtomicIAdd, counter, 1U);
    code.when(number < runtime_.header(code, PART_FIELD(TracePart, max_traces)), [&] {
      const Uint size = runtime_.header(code, PART_FIELD(TracePart, trace_words));
      const Uint listed =
          listed_key(code, runtime_.header(code, PART_FIELD(TracePart, max_matches)));
      const Uint start = ((listed + (alignment_ - 1)) & ~(alignment_ - 1)) + number * size;
      for (uint32_t i = 0; i < kKeyWords; ++i) buffer_.store(start + i, key.key.words()[i]);
      buffer_.store(start + word_at(offsetof(TraceHeader, depth)), key.depth);
      if (key.is_launch_id) {
        buffer_.store(start + word_at(offsetof(TraceHeader, ray_order)),
                      buffer_.atomic(Op::OpAtomicIAdd, code.number(HEADER_FIELD(rays_begun)), 1U));
      }
      if (!runtime_.needs_match())
        buffer_.store(start + word_at(offsetof(TraceHeader, matched)), 1U);
      code.store(start_, start);
      code.store(cursor_, start + aligned(kTraceHeaderWords, alignment_));
      code.store(limit_, start + size + 1U);
      code.store(tracing_, code.truth(true));
    });
  });
}

void TraceStream::disable(Code& code) {
  code.store(limit_, 0U);
  code.store(tracing_, code.truth(false));
  runtime_.disarm(code);
}

void TraceStream::store_length(Code& code) {
  const Uint start = code.load_uint(start_);
  buffer_.store(start + word_at(offsetof(TraceHeader, needed_words)),
                (code.load_uint(cursor_) & ~kPastTheRoom) - start);
}

Id TraceStream::save_progress() {
  if (save_progress_ != 0) return save_progress_;
  return save_progress_ = define_function(runtime_.editor, 0, [&](Code& code, const auto&) {
           code.when(code.load_bool(tracing_), [&] {
             store_length(code);
             filter_.report(arm_bits(code));
           });
         });
}

void TraceStream::end(Code& code) {
  const Bool matched = runtime_.matched(code);
  code.when(code.load_bool(tracing_), [&] {
    const Uint start = code.load_uint(start_);
    store_length(code);
    buffer_.store(start + word_at(offsetof(TraceHeader, matched)), code.select(matched, 1U, 0U));
  });
  code.store(tracing_, code.truth(false));
  code.store(limit_, 0U);
  code.when(matched, [&] {
    filter_.report(arm_bits(code));
    const Uint counter = runtime_.header_index(code, PART_FIELD(TracePart, matches));
    const Uint number = buffer_.atomic(Op::OpAtomicIAdd, counter, 1U);
    code.when(number < runtime_.header(code, PART_FIELD(TracePart, max_matches)), [&] {
      const Uint entry = listed_key(code, number);
      const std::array<Uint, kKeyWords> key = runtime_.key(code).words();
      for (uint32_t i = 0; i < kKeyWords; ++i) buffer_.store(entry + i, key[i]);
    });
  });
}

void TraceStream::store_record(Uint at, const std::vector<Uint>& words) {
  if (alignment_ == 1) {
    for (uint32_t i = 0; i < words.size(); ++i) buffer_.store(at + i, words[i]);
    return;
  }
  const Uint first = at >> 2U;
  for (uint32_t i = 0; i < words.size(); i += 4)
    buffer_.store_four(first + i / 4,
                       {words[i].id, words[i + 1].id, words[i + 2].id, words[i + 3].id});
}

Id TraceStream::writer(uint32_t count) {
  Id& function = writers_[count];
  if (function != 0) return function;
  function =
      define_function(runtime_.editor, count, [&](Code& code, const std::vector<Uint>& words) {
        const Uint cursor = code.load_uint(cursor_);
        const Uint next = cursor + count;
        const Bool on = runtime_.options.marked ? switched_on(code) : code.truth(true);
        // An invocation that is not traced has a limit of 0, below which a driver knows nothing to
        // be.
        const Bool fits = on & (next < code.load_uint(limit_));
        const auto store = [&] { store_record(cursor, words); };
        if (!runtime_.options.driver_recomputes_after_loops) {
          code.when(fits, store);
          return code.store(cursor_, code.select(on, next, cursor));
        }
        // Only a phi keeps the cursor of a lane that has left a loop. It stays one, as its sides
        // differ.
        code.when(
            fits,
            [&] {
              store();
              code.store(cursor_, next);
            },
            [&] { code.store(cursor_, code.select(on, next | kPastTheRoom, cursor)); });
      });
  return function;
}

void TraceStream::write(Code& code, spirv::Words words) {
  words.resize(aligned(words.size(), alignment_), code.number(0).id);

  for (size_t first = 0; !is_muted_ && first < words.size(); first += kMaxCallWords) {
    const auto part =
        std::span(words).subspan(first, std::min(kMaxCallWords, words.size() - first));
    code.call(writer(static_cast<uint32_t>(part.size())), {part.begin(), part.end()});
  }
}

void TraceStream::write_if(Bool condition, uint32_t tag) {
  if (is_muted_) return;
  if (conditional_writer_ == 0) {
    conditional_writer_ = define_function(runtime_.editor, 1, [&](Code& code, const auto& in) {
      code.when(in[0].is_not(0U), [&] { write(code, {in[0].id}); });
    });
  }
  condition.code->call(conditional_writer_, {condition.code->select(condition, tag, 0U).id});
}

}  // namespace shaderprobe
