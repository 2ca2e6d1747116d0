#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace shaderprobe::os {

/// An owned file descriptor. All are made close-on-exec.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  /// A file that lives in memory and has no name, so that nothing is left if we are killed.
  static Descriptor memory_file(const char* label);
  /// Both ends of a private two-way pipe.
  static std::pair<Descriptor, Descriptor> channel();

  int number() const { return number_; }

  /// Sends on a channel. False if the other end is gone.
  bool send(std::string_view text) const;
  /// Appends what arrives on a channel within `patience`. False if the other end is gone.
  bool receive(std::string& text, std::chrono::milliseconds timeout) const;

  /// Of a file.
  size_t size() const;
  /// Empties a file, and has those that share the descriptor write from its start.
  void clear() const;
  /// Replaces the start of a file.
  void overwrite(std::span<const std::byte> bytes) const;
  /// Fills `bytes` from a file. False if the file is too short.
  bool read_at(size_t offset, std::span<std::byte> bytes) const;
  /// The last `limit` bytes of a file, or all of it.
  std::string tail(size_t limit = std::string::npos) const;

 private:
  int number_ = -1;
};

/// Puts something that cannot be written in place of each closed standard descriptor, so that what
/// is printed does not land in the next file that is opened.
void reserve_standard_descriptors();

}  // namespace shaderprobe::os
