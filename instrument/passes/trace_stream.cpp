#include "instrument/passes/trace_stream.h"
#include "instrument/passes/trace_records.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// Longer records take several calls, as a function may have only 255 parameters.
constexpr size_t kMaxCallWords = 96;

constexpr uint32_t word_at(size_t byte_offset) {
  return static_cast<uint32_t>(byte_offset / 4);
}

}  // namespace

TraceStream::TraceStream(Runtime& runtime) : runtime_(runtime), buffer_(runtime.buffer) {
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

Uint TraceStream::listed_key(Code& code, Uint index) {
  return runtime_.header(code, HEADER_FIELD(data)) +
         runtime_.header(code, PART_FIELD(TracePart, filter_words)) + index * kKeyWords;
}

void TraceStream::begin(Code& code, const InvocationKey& key) {
  code.when(runtime_.in_box(code) & passes_filter(code, key.key), [&] {
    const Uint counter = runtime_.header_index(code, PART_FIELD(TracePart, started));
    const Uint number = buffer_.atomic(Op::OpAtomicIAdd, counter, 1U);
    code.when(number < runtime_.header(code, PART_FIELD(TracePart, max_traces)), [&] {
      const Uint size = runtime_.header(code, PART_FIELD(TracePart, trace_words));
      const Uint start =
          listed_key(code, runtime_.header(code, PART_FIELD(TracePart, max_matches))) +
          number * size;
      for (uint32_t i = 0; i < kKeyWords; ++i) buffer_.store(start + i, key.key.words()[i]);
      buffer_.store(start + word_at(offsetof(TraceHeader, depth)), key.depth);
      if (key.is_launch_id) {
        buffer_.store(start + word_at(offsetof(TraceHeader, ray_order)),
                      buffer_.atomic(Op::OpAtomicIAdd, code.number(HEADER_FIELD(rays_begun)), 1U));
      }
      if (!runtime_.needs_match())
        buffer_.store(start + word_at(offsetof(TraceHeader, matched)), 1U);
      code.store(start_, start);
      code.store(cursor_, start + kTraceHeaderWords);
      code.store(limit_, start + size);
      code.store(tracing_, code.truth(true));
    });
  });
}

void TraceStream::disable(Code& code) {
  code.store(tracing_, code.truth(false));
  runtime_.disarm(code);
}

void TraceStream::store_length(Code& code, Uint cursor) {
  const Uint start = code.load_uint(start_);
  buffer_.store(start + word_at(offsetof(TraceHeader, needed_words)), cursor - start);
}

void TraceStream::end(Code& code) {
  const Bool matched = runtime_.matched(code);
  code.when(code.load_bool(tracing_), [&] {
    const Uint start = code.load_uint(start_);
    store_length(code, code.load_uint(cursor_));
    buffer_.store(start + word_at(offsetof(TraceHeader, matched)), code.select(matched, 1U, 0U));
  });
  code.store(tracing_, code.truth(false));
  code.when(matched, [&] {
    const Uint counter = runtime_.header_index(code, PART_FIELD(TracePart, matches));
    const Uint number = buffer_.atomic(Op::OpAtomicIAdd, counter, 1U);
    code.when(number < runtime_.header(code, PART_FIELD(TracePart, max_matches)), [&] {
      const Uint entry = listed_key(code, number);
      const std::array<Uint, kKeyWords> key = runtime_.key(code).words();
      for (uint32_t i = 0; i < kKeyWords; ++i) buffer_.store(entry + i, key[i]);
    });
  });
}

Id TraceStream::writer(uint32_t count) {
  Id& function = writers_[count];
  if (function != 0) return function;
  function =
      define_function(runtime_.editor, count, [&](Code& code, const std::vector<Uint>& words) {
        Bool on = code.load_bool(tracing_);
        if (runtime_.options.marked) on = on & switched_on(code);
        // Lavapipe computes a plain result anew for lanes that have left a loop, which would move
        // their cursor. A phi keeps its value, and with a store on both sides it stays a phi.
        code.when(on, [&] {
          const Uint cursor = code.load_uint(cursor_);
          const Uint next = cursor + count;
          const auto store = [&] {
            for (uint32_t i = 0; i < count; ++i) buffer_.store(cursor + i, words[i]);
          };
          code.when(next <= code.load_uint(limit_), store, [&] { store_length(code, next); });
          code.store(cursor_, next);
        });
      });
  return function;
}

void TraceStream::write(Code& code, const spirv::Words& words) {
  for (size_t first = 0; first < words.size(); first += kMaxCallWords) {
    const auto part =
        std::span(words).subspan(first, std::min(kMaxCallWords, words.size() - first));
    code.call(writer(static_cast<uint32_t>(part.size())), {part.begin(), part.end()});
  }
}

void TraceStream::write_if(Bool condition, uint32_t tag) {
  if (conditional_writer_ == 0) {
    conditional_writer_ = define_function(runtime_.editor, 1, [&](Code& code, const auto& in) {
      code.when(in[0].is_not(0U), [&] { write(code, {in[0].id}); });
    });
  }
  condition.code->call(conditional_writer_, {condition.code->select(condition, tag, 0U).id});
}

}  // namespace shaderprobe
