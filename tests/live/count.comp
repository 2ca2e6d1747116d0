#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint frame; uint runs[4]; float roots[4]; };

uint twice(uint value) {
  return 2 * value;
}

void main() {
  uint id = gl_GlobalInvocationID.x;
  uint before = runs[id];
  runs[id] = before + 1;
  uint sum = 0;
  for (uint i = 0; i < frame; ++i) {
    sum += twice(id);
  }
  roots[id] = sqrt(5.0 - float(frame + id));
  debugPrintfEXT("frame %u, sum %u", frame, sum);
}
