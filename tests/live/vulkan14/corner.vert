#version 450
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float index;

void main() {
  index = float(gl_VertexIndex + 1);
  gl_Position = vec4(vec2(gl_VertexIndex % 2, gl_VertexIndex / 2) * 4.0 - 1.0, 0.5, 1.0);
}
