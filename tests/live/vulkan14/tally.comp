#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  uint thread = gl_GlobalInvocationID.x;
  float root = sqrt(1.5 - float(thread));  // A NaN in threads 2 and 3.
  data[thread] += isnan(root) ? 10.0 : 1.0;
}
