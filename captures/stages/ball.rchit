#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 color; float distance; };
layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec3 normal;

struct Light { vec3 normal; float amount; };
layout(location = 1) callableDataEXT Light light;

void main() {
  light = Light(normal, 0.0);
  executeCallableEXT(0, 1);
  hit = Hit(vec3(light.amount, 0.0, 0.0), gl_HitTEXT);
}
