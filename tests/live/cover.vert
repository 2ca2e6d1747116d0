#version 450
layout(push_constant) uniform Place { float depth; };

void main() {
  vec2 corner = vec2(gl_VertexIndex % 10 % 2, gl_VertexIndex % 10 / 2) * 4.0 - 1.0;
  gl_Position = vec4(corner, depth, 1.0);
}
