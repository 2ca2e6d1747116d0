#version 450
// One triangle that covers the target, at the far plane.

layout(location = 0) out vec2 screen;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  screen = corner * 4.0 - 1.0;
  gl_Position = vec4(screen, 1.0, 1.0);
}
