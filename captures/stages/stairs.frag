#version 460
layout(location = 0) flat in float shade;
layout(location = 0) out vec4 color;

float halve(float value) {
  return value / 2.0;
}

void main() {
  float blue = 1.0;
  for (int column = 0; column < int(gl_FragCoord.x) / 16; ++column) {
    blue = halve(blue);
  }
  color = vec4(shade, 0.25, blue, 1.0);
}
