#version 450
// A square at sea level that reaches to the horizon.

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

layout(location = 0) out vec3 position;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  vec2 ground = (corner - 0.5) * 8.0 * view.worldSize;
  position = vec3(ground.x, view.seaLevel, ground.y);
  gl_Position = view.worldToClip * vec4(position, 1.0);
}
