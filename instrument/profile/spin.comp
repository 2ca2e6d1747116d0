// A chain of steps that each wait for the one before, so its time follows the core's frequency and
// nothing else. It takes 1.5 ms at 2 GHz, and writes nothing.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Records {
  float word;
};

void main() {
  float work = float(gl_WorkGroupID.x);
  for (int i = 0; i < 30000; i++) work = sin(sin(sin(sin(work * 3.0 + 1.0))));
  // Sines of sines are never so large, but a compiler does not know that.
  if (work == 0.987) word = work;
}
