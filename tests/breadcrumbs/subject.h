#pragma once

// The shape of the frames of breadcrumbs-subject, from which tests know what to expect.
//
// Each frame is one submission of kWorkers command buffers, each recorded on its own thread:
//
//   "worker W"
//     "compute"     for each step S: "step S" with vkCmdDispatch(W + 1, S + 1, 1); then a barrier
//     "nested W"    a secondary command buffer: "inner" with vkCmdDispatch(W + 1, 9, 1)
//     a pass        for each step S: "draw S" with vkCmdDraw(3, S + 1, 0, 0)
//
// A fault lies in the last frame, in worker kFaultyWorker, at step kFaultyStep.

#include <cstdint>

namespace shaderprobe::test {

constexpr uint32_t kWorkers = 4;
constexpr uint32_t kSteps = 3;
constexpr uint32_t kFaultyWorker = 2;
constexpr uint32_t kFaultyStep = 1;
constexpr uint32_t kInnerGroups = 9;
/// The steps and their barrier, "inner", and the pass: its draws, its two ends and two barriers.
constexpr uint32_t kWorkerCommands = (kSteps + 1) + 1 + (kSteps + 4);
/// The layer also counts the submission that sets up the target, and the API does not.
constexpr uint32_t kSetUpFrames = 1;
/// The program's exit status when it sees that the device is lost.
constexpr int kLostStatus = 9;

}  // namespace shaderprobe::test
