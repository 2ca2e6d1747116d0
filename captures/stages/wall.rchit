#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 color; float distance; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
  hit = Hit(vec3(0.75, 0.5, 0.25), gl_HitTEXT);
}
