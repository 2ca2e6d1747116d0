// A program that knows nothing of captures. Usage:
//   capture-test-program LAST destroy|exit|kill|hang|no-room
//
// Its submission N holds N draws, from 0 to LAST. The second argument says how it ends.

#include <sys/resource.h>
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
  if (ending == "no-room") {
    // Newer lavapipes keep their memory in a file, which must have grown before it is limited.
    { const gpu::Buffer spare(device, {.size = 256 << 20}); }
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit too_little_for_a_capture{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &too_little_for_a_capture);
  }
  if (ending == "exit") std::exit(0);
  if (ending == "kill") std::raise(SIGKILL);
  if (ending == "hang") pause();
  return 0;
}
