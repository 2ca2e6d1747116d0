#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

namespace shaderprobe::layer {

/// A program may destroy set layouts and render passes once it has made its pipelines, but a
/// variant is made from them later. So their destruction waits for the last hold on them.
class Lifetimes {
 public:
  struct Object {
    std::function<void()> destroy;
    ~Object() {
      if (destroy) destroy();
    }
  };
  using Hold = std::shared_ptr<Object>;

  Hold hold(const void* handle) {
    if (handle == nullptr) return nullptr;
    Hold& known = objects_[handle];
    return known ? known : known = std::make_shared<Object>();
  }

  /// Calls `how` now, or when the last hold goes.
  void destroy(const void* handle, std::function<void()> how) {
    const auto known = objects_.extract(handle);
    if (!known) return how();
    known.mapped()->destroy = std::move(how);
  }

 private:
  std::unordered_map<const void*, Hold> objects_;
};

}  // namespace shaderprobe::layer
