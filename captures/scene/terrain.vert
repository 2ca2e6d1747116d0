#version 450
// Raises a grid by the height map. Each instance is one row, as a triangle strip.

layout(binding = 0) uniform View {
  mat4 worldToClip;
  vec3 eye;
  float hazeDensity;
  vec3 sunDirection;
  float worldSize;
  vec3 sunColor;
  float peakHeight;
  vec3 hazeColor;
  float seaLevel;
} view;
layout(binding = 1) uniform sampler2D heightMap;
layout(push_constant) uniform Grid {
  int cells;
} grid;

layout(location = 0) out vec3 position;

float heightAt(vec2 ground) {
  return textureLod(heightMap, ground / view.worldSize + 0.5, 0.0).r * view.peakHeight;
}

void main() {
  vec2 corner = vec2(gl_VertexIndex >> 1, gl_InstanceIndex + (gl_VertexIndex & 1));
  vec2 ground = (corner / float(grid.cells) - 0.5) * view.worldSize;
  position = vec3(ground.x, heightAt(ground), ground.y);
  gl_Position = view.worldToClip * vec4(position, 1.0);
}
