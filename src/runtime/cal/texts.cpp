#include "runtime/cal/texts.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/cal/result.h"
#include "runtime/device/fork.h"

namespace brcc::cal {
namespace {

class Texts {
public:
  /// Objects have odd numbers and images even ones, so that one is never taken for the other.
  Texts(const char* kind, std::uintptr_t first) : kind_(kind), next_(first) {}

  void* add(std::string il) {
    const std::lock_guard lock(mutex_);
    void* handle = reinterpret_cast<void*>(next_ += 2);
    texts_[handle] = std::move(il);
    return handle;
  }

  std::string get(void* handle) {
    const std::lock_guard lock(mutex_);
    return find(handle)->second;
  }

  bool couldBeHandle(void* pointer) {
    constexpr std::uintptr_t lowestAddress = 1 << 16;
    const std::lock_guard lock(mutex_);
    return reinterpret_cast<std::uintptr_t>(pointer) <= std::max(next_, lowestAddress);
  }

  void remove(void* handle) {
    const std::lock_guard lock(mutex_);
    texts_.erase(find(handle));
  }

private:
  std::map<void*, std::string>::iterator find(void* handle) {
    const auto entry = texts_.find(handle);
    if (entry == texts_.end())
      throw Failure(CAL_RESULT_BAD_HANDLE, "there is no such {}; it may have been freed", kind_);
    return entry;
  }

  const char* kind_;
  std::uintptr_t next_;
  device::ForkSafeMutex mutex_;
  std::map<void*, std::string> texts_;
};

Texts& objects() {
  static auto* texts = new Texts("object", 1);
  return *texts;
}

Texts& images() {
  static auto* texts = new Texts("image", 2);
  return *texts;
}

}  // namespace

CALobject addObject(std::string il) { return static_cast<CALobject>(objects().add(std::move(il))); }
CALimage addImage(std::string il) { return static_cast<CALimage>(images().add(std::move(il))); }
std::string textOf(CALobject object) { return objects().get(object); }

/// Programs cast the bytes that calclImageWrite gave them to an image.
std::string textOf(CALimage image) {
  const auto* saved = reinterpret_cast<const char*>(image);
  const bool isSaved =
      !images().couldBeHandle(image) && std::strncmp(saved, imageSignature.data(), imageSignature.size()) == 0;
  return isSaved ? saved + imageSignature.size() : images().get(image);
}

void remove(CALobject object) { objects().remove(object); }
void remove(CALimage image) { images().remove(image); }

}  // namespace brcc::cal
