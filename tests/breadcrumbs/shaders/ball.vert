#version 450

layout(location = 0) in vec3 position;
layout(location = 0) out vec3 normal;
// The centre in clip space, and the radius in pixels of a 1920x1080 target.
layout(push_constant) uniform Ball { vec4 ball; };

void main() {
  normal = position;
  gl_Position = vec4(ball.xyz + position * ball.w / vec3(960, 540, 4000), 1);
}
