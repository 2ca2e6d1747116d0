#version 450
// A material as engines write them: one shader with every feature, of which a draw uses a few.
// Which ones is data, so the compiler has to keep them all.

layout(binding = 0) uniform Scene {
  uint features, lights, decals, pad;
  vec4 data[256];
};
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D normal_map;
layout(binding = 3) uniform sampler2D rough_map;
layout(binding = 4) uniform sampler2D height_map;
layout(binding = 5) uniform sampler2D detail_map;
layout(binding = 6) uniform sampler2D shadow_atlas;
layout(binding = 7) uniform sampler2D cookie_atlas;
layout(binding = 8) uniform sampler2D decal_atlas;
layout(binding = 9) uniform sampler2D sky_map;
layout(binding = 10) uniform sampler2D light_map;
layout(binding = 11) uniform sampler2D fog_map;
layout(binding = 12) uniform sampler2D ramp_map;
layout(location = 0) out vec4 color;

const float kPi = 3.14159265;

struct Surface {
  vec3 position, normal, view, albedo;
  float roughness, metal;
};

bool has(uint feature) { return (features >> feature & 1u) != 0u; }

vec3 place(uint at, vec3 p) {
  return vec3(dot(data[at], vec4(p, 1)), dot(data[at + 1], vec4(p, 1)), dot(data[at + 2], vec4(p, 1)));
}

vec2 parallax(vec2 uv, vec3 view) {
  vec2 stride = view.xy / (abs(view.z) + 0.1) * 0.002;
  float depth = 0.0, before = 0.0, height = textureLod(height_map, uv, 0).r;
  for (int i = 0; i < 24 && depth < height; i++) {
    before = height - depth;
    uv -= stride;
    depth += 1.0 / 24.0;
    height = textureLod(height_map, uv, 0).r;
  }
  return uv + stride * (depth - height) / (abs(before + depth - height) + 0.001);
}

vec3 triplanar(sampler2D map, vec3 p, vec3 n) {
  vec3 weight = pow(abs(n) + 0.01, vec3(4));
  weight /= weight.x + weight.y + weight.z;
  return texture(map, p.yz).rgb * weight.x + texture(map, p.zx).rgb * weight.y +
         texture(map, p.xy).rgb * weight.z;
}

float shadow(uint at, vec3 p) {
  vec3 coord = place(at, p);
  if (has(8)) return step(coord.z, textureLod(shadow_atlas, coord.xy, 0).r);
  float radius = 0.002;
  if (has(9)) {
    float blockers = 0.0, sum = 0.0;
    for (uint i = 0; i < lights; i++) {
      float depth = textureLod(shadow_atlas, coord.xy + data[i].xy * 0.01, 0).r;
      if (depth < coord.z) {
        blockers += 1.0;
        sum += depth;
      }
    }
    if (blockers == 0.0) return 1.0;
    radius *= (coord.z - sum / blockers) * 8.0;
  }
  float lit = 0.0;
  for (uint i = 0; i < lights * 2u; i++) {
    float angle = float(i) * 2.4 + gl_FragCoord.x;
    vec2 offset = vec2(cos(angle), sin(angle)) * sqrt(float(i) + 0.5) * radius;
    lit += step(fract(coord.z), textureLod(shadow_atlas, coord.xy + offset, 0).r);
  }
  return lit / float(lights * 2u);
}

float ggx(float nh, float a) {
  float d = nh * nh * (a * a - 1.0) + 1.0;
  return a * a / (kPi * d * d + 0.0001);
}

vec3 brdf(Surface s, vec3 l) {
  vec3 h = normalize(l + s.view + 0.001);
  float nl = max(dot(s.normal, l), 0.0), nv = max(dot(s.normal, s.view), 0.001);
  float nh = max(dot(s.normal, h), 0.0), lh = clamp(dot(l, h), 0.0, 0.999);
  float a = s.roughness * s.roughness + 0.01;
  vec3 diffuse = s.albedo * (1.0 - s.metal) / kPi;
  if (has(10)) {
    float edge = 2.0 * lh * lh * s.roughness - 0.5;
    diffuse *= (1.0 + edge * pow(1.001 - nl, 5.0)) * (1.0 + edge * pow(1.001 - nv, 5.0));
  } else if (has(11)) {
    diffuse *= textureLod(ramp_map, vec2(nl, s.roughness), 0).rgb;
  }
  float d = ggx(nh, a);
  if (has(12)) {
    vec3 t = normalize(cross(s.normal, data[3].xyz) + 0.001), b = cross(s.normal, t);
    vec3 v = vec3(dot(t, h) * a * 0.5, dot(b, h) * a * 2.0, nh * a * a);
    d = a * a * a * a / (kPi * dot(v, v) + 0.0001);
  }
  vec3 f0 = mix(vec3(0.04), s.albedo, s.metal);
  vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - lh, 5.0);
  vec3 sum = diffuse + d * fresnel * 0.5 / (mix(2.0 * nl * nv, nl + nv, a) + 0.0001);
  if (has(13)) sum = sum * 0.96 + ggx(nh, 0.1) * 0.01 / (lh * lh + 0.01);
  if (has(14)) sum += s.albedo * pow(1.001 - nv, 4.0) * (1.0 - s.roughness);
  return sum * nl;
}

vec3 sun(Surface s, uint at) {
  float depth = length(s.position), lit;
  if (depth < data[at].w * 0.1) lit = shadow(at + 4, s.position);
  else if (depth < data[at].w * 0.3) lit = shadow(at + 7, s.position);
  else if (depth < data[at].w) lit = mix(shadow(at + 7, s.position), shadow(at + 10, s.position), fract(depth));
  else lit = shadow(at + 10, s.position);
  return brdf(s, normalize(data[at].xyz)) * data[at + 1].rgb * lit;
}

vec3 lamp(Surface s, uint at, bool is_spot) {
  vec3 to = data[at].xyz - s.position;
  float reach = length(to) + 0.001, fade = pow(max(1.0 - reach * 0.1, 0.001), 2.0) / reach;
  if (is_spot) fade *= smoothstep(0.2, 0.9, dot(to / reach, normalize(data[at + 2].xyz)));
  if (fade < 0.0001) return vec3(0);
  vec3 tint = data[at + 1].rgb;
  if (has(15)) tint *= textureLod(cookie_atlas, place(at + 3, s.position).xy, 0).rgb;
  if (has(16)) fade *= shadow(at + 3, s.position);
  return brdf(s, to / reach) * tint * fade;
}

vec3 ambient(Surface s, vec2 uv) {
  vec3 r = reflect(-s.view, s.normal), n = s.normal;
  if (has(17)) {
    vec3 wall = (sign(r) * data[5].xyz - s.position) / (abs(r) + 0.001);
    r = normalize(s.position + r * min(wall.x, min(wall.y, wall.z)) + 0.001);
  }
  vec2 sky = vec2(atan(r.z, r.x + 2.0), acos(clamp(r.y, -1.0, 1.0))) / kPi;
  vec3 light = textureLod(sky_map, sky, s.roughness * 6.0).rgb * mix(vec3(0.04), s.albedo, s.metal);
  if (has(18)) return light + s.albedo * texture(light_map, uv * data[6].xy + data[6].zw).rgb;
  return light + s.albedo * (data[7].rgb + data[8].rgb * n.y + data[9].rgb * n.z +
                             data[10].rgb * n.x + data[11].rgb * n.x * n.y +
                             data[12].rgb * (3.0 * n.z * n.z - 1.0));
}

void main() {
  vec2 uv = gl_FragCoord.xy / vec2(W, H);
  Surface s;
  s.position = vec3(uv * 2.0 - 1.0, -1.0);
  s.view = normalize(-s.position);
  s.normal = normalize(vec3(uv - 0.5, 1.0));
  if (has(0)) uv = parallax(uv, s.view);
  s.albedo = has(1) ? triplanar(albedo_map, s.position, s.normal) : texture(albedo_map, uv).rgb;
  if (has(2)) s.albedo *= triplanar(detail_map, s.position * 8.0, s.normal) * 2.0;
  if (has(3)) s.normal = normalize(s.normal + texture(normal_map, uv).xyz * 0.4 - 0.2);
  s.roughness = texture(rough_map, uv).g;
  s.metal = texture(rough_map, uv).b;
  if (has(4) && texture(albedo_map, uv).a < 0.5) discard;
  for (uint i = 0; i < decals; i++) {
    vec3 inside = place(16 + 4 * i, s.position);
    if (any(greaterThan(abs(inside), vec3(1)))) continue;
    vec4 decal = textureLod(decal_atlas, inside.xy * 0.5 + 0.5, 0);
    s.albedo = mix(s.albedo, decal.rgb, decal.a * (1.0 - abs(inside.z)));
    if (has(5)) s.normal = normalize(s.normal + textureLod(normal_map, inside.xy, 0).xyz * 0.1);
  }
  vec3 light = ambient(s, uv) + sun(s, 32);
  if (has(6)) light += sun(s, 48);
  if (has(20)) light += lamp(s, 192, true) + lamp(s, 200, false);
  for (uint i = 0; i < lights; i++) light += lamp(s, 64 + 8 * i, false);
  for (uint i = 0; has(7) && i < lights; i++) light += lamp(s, 128 + 8 * i, true);
  for (int i = 0; has(19) && i < 16; i++) {
    vec4 fog = textureLod(fog_map, uv + float(i) / 64.0, 0);
    light = mix(fog.rgb, light, exp(-fog.a * 0.02));
  }
  color = vec4(light / (1.0 + abs(light)), 1);
}
