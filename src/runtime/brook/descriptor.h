// What the builders of brook/KernelDesc.h build.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brook/KernelDesc.h"
#include "core/signature/descriptor.h"
#include "runtime/brook/calls/repeats.h"
#include "runtime/brook/owned.h"
#include "runtime/device/device.h"
#include "runtime/device/extent.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cache/memo.h"
#include "runtime/lift/module.h"

namespace brcc::runtime {

using signature::ConstantBinding;
using signature::FieldBinding;
using signature::UavBinding;

/// A shader, and its program on each device that has run it. Finding a program takes no lock.
class Shader {
public:
  Shader(std::string il, std::string kernelName) : il_(std::move(il)), kernelName_(std::move(kernelName)) {}
  Shader(lift::Module module, std::string kernelName)
      : module_(std::move(module)), kernelName_(std::move(kernelName)) {}

  /// The text is read when this is first needed.
  const lift::Module& module();
  device::Program& programOn(device::Device& device);
  std::uint32_t threadsPerGroup();
  /// Another form, which is made when it is first needed.
  Shader& variant(std::string_view key, const std::function<lift::Module()>& make);

private:
  struct Loaded {
    device::Device* device;
    Owned<device::Program> program;
    std::unique_ptr<Loaded> next;
  };

  device::Program* find(const device::Device& device) const;

  std::string il_;
  std::optional<lift::Module> module_;
  std::string kernelName_;
  device::ForkSafeMutex loading_;
  std::unique_ptr<Loaded> loaded_;
  std::atomic<const Loaded*> newest_ = nullptr;
  std::atomic<std::uint32_t> threadsPerGroup_ = 0;
  device::ForkSafeMutex editing_;
  std::map<std::string, Shader, std::less<>> variants_;
};

/// The kinds of note that the user has had about one kernel.
class NotesGiven {
public:
  /// Says whether it is new.
  bool add(std::string_view kind) {
    const std::lock_guard lock(mutex_);
    return kinds_.emplace(kind).second;
  }

private:
  device::ForkSafeMutex mutex_;
  std::set<std::string> kinds_;
};

}  // namespace brcc::runtime

namespace brook {

/// Its IL has moved into the shader.
struct PassData : brcc::signature::PassDescriptor {
  std::shared_ptr<brcc::runtime::Shader> shader;

  /// As in the `.br` file.
  std::string kernelName() const;
};

struct TechniqueData {
  std::vector<PassData> passes;
  brcc::signature::Form form = brcc::signature::Form::Plain;
  std::uint32_t roundLength = 0;  ///< Not 0 if it is tiled.
};

struct KernelDescData : brcc::signature::KernelFacts {
  /// A variant that is made when it is first needed.
  struct Derived {
    std::once_flag isMade;
    std::unique_ptr<KernelDesc> kernel;
  };

  std::optional<TechniqueData> plain, translated, general, serial, grouped;
  std::shared_ptr<const KernelDesc> mappingFold, foldOperator;
  std::shared_ptr<brcc::runtime::NotesGiven> notesGiven = std::make_shared<brcc::runtime::NotesGiven>();
  /// Whether the latest of its logs that has been read had nothing to print.
  std::shared_ptr<std::atomic<bool>> wasSilent = std::make_shared<std::atomic<bool>>();
  std::shared_ptr<Derived> masked = std::make_shared<Derived>();
  mutable brcc::cache::Memo<brcc::runtime::KeptLaunch> keptLaunches;

  /// As in the `.br` file.
  std::string kernelName() const;
  /// Whether AMD's compiler wrote the stub, which then names no arguments.
  bool isFromAmd() const { return argumentNames.empty(); }
  /// Every technique binds the same streams to its passes. Empty if there is no IL.
  std::span<const PassData> passes() const;
};

}  // namespace brook
