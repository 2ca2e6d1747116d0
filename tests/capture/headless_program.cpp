// A program that knows nothing of captures. Usage: capture-test-program LAST destroy|exit|kill|hang
//
// Its submission N holds N draws, from 0 to LAST. The second argument says how it ends.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tests/capture/painter.h"

int main(int argc, char** argv) {
  using namespace shaderprobe;
  if (argc != 3) return 2;
  const std::string ending = argv[2];
  std::puts("hello from the program");
  std::fflush(stdout);

  // Programs often make a device only to see what it offers.
  { const gpu::Device destroyed_idle; }
  const gpu::Device kept_idle;

  gpu::Device device;
  const test::Painter painter(device);
  for (int draws = 1; draws <= std::stoi(argv[1]); ++draws) painter.submit(draws);
  if (ending == "exit") std::exit(0);
  if (ending == "kill") std::raise(SIGKILL);
  if (ending == "hang") pause();
  return 0;
}
