#version 450
// Copies a launch's shader binding tables, with each handle of the original pipeline replaced by
// the variant's. binding_tables.cpp lays out the job. Sizes and offsets count words.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 64) in;

layout(constant_id = 0) const uint kJobLow = 0u;
layout(constant_id = 1) const uint kJobHigh = 0u;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };

struct Table {
  uvec2 original;
  uint copy, stride, size, unused;
};

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Job {
  Table tables[4];
  uint handle_size, handles_size;
  uint handles[];  // The original's, and then the variant's.
};

void main() {
  uvec2 address = uvec2(kJobLow, kJobHigh);
  Job job = Job(address);
  uint table = gl_GlobalInvocationID.y;
  uint word = gl_GlobalInvocationID.x;
  uint size = job.tables[table].size;
  if (word >= size) return;

  Words original = Words(job.tables[table].original);
  uint value = original.at[word];
  uint in_record = word % job.tables[table].stride;
  uint record = word - in_record;
  if (in_record < job.handle_size && record + job.handle_size <= size) {
    for (uint first = 0u; first < job.handles_size; first += job.handle_size) {
      uint same = 0u;
      while (same < job.handle_size && job.handles[first + same] == original.at[record + same]) ++same;
      if (same < job.handle_size) continue;
      value = job.handles[job.handles_size + first + in_record];
      break;
    }
  }
  Words(address).at[job.tables[table].copy + word] = value;
}
