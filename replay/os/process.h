#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace shaderprobe::os {

struct Launch {
  /// The program, looked up on PATH, and its arguments. No shell is involved.
  std::vector<std::string> arguments;
  /// Changes to our environment; an empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  /// The child's descriptor number, and ours that it becomes.
  std::map<int, int> descriptors;
  /// Empty for our own.
  std::string directory;
  /// A group of its own lets us end the child's children too, but takes the terminal from it.
  bool own_group = true;
  /// Otherwise it gets only the standard three and `descriptors`, whatever else is open.
  bool inherits_descriptors = false;
  /// It is not killed when we are, though it still ends with its Process.
  bool survives_us = false;
};

struct ExitStatus {
  int code = 0;
  /// The signal that ended it, or 0.
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }
  /// Reads on from "the program ...".
  std::string describe() const;
};

/// A child that cannot outlive this object, or the thread that started it.
class Process {
 public:
  /// Throws InputError if the program cannot be run.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  ExitStatus wait();
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds timeout);
  /// How often it has touched memory that was new to it.
  uint64_t page_faults() const;
  /// Its executable memory, apart from the program itself.
  uint64_t code_kilobytes() const;
  /// Asks the child to end, and kills it after `grace`.
  ExitStatus stop(std::chrono::milliseconds grace = {});

 private:
  bool reap(bool block);
  void send(int signal) const;

  int id_ = -1;
  bool own_group_;
  std::optional<ExitStatus> status_;
};

struct Output {
  ExitStatus status;
  std::string out;
  std::string err;
};

/// Runs a program to its end and collects what it printed.
Output run(Launch launch);

/// Becomes another program, with only the arguments and the environment of `launch`. Throws
/// InputError if it cannot be run.
[[noreturn]] void replace_with(const Launch& launch);

bool errors_go_to_terminal();

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// The same as a child would see it.
std::optional<std::string> variable_of(const Launch& launch, const char* name);
/// `first`, followed by what the colon-separated variable `name` holds, or else by `fallback`.
std::string prepend_to_list(const std::string& first, const char* name,
                            const std::string& fallback = {});

}  // namespace shaderprobe::os
