#version 450
layout(binding = 0) readonly buffer Data { float data[]; };
layout(location = 0) out vec4 color;

void main() {
  color = vec4(sqrt(data[0] - gl_FragCoord.x));  // With 2 there, a NaN in the right half.
}
