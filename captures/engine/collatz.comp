#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Lengths { uint lengths[]; };

uint next(uint n) {
  return n % 2 == 0 ? n / 2 : 3 * n + 1;
}

void main() {
  uint n = gl_GlobalInvocationID.x + 1;
  uint steps = 0;
  while (n != 1) {
    n = next(n);
    ++steps;
  }
  lengths[gl_GlobalInvocationID.x] = steps;
}
