// Which streams of a program's launches are kept in planes; vector_buffer.h explains those.
//
// A kernel gains by planes where neighbouring threads use neighbouring vectors, and loses where they use vectors that
// lie apart, whose lanes would then be in several cache lines. Any kernel can run on either layout, but is compiled for
// each. So planes are made only when a kernel has moved enough vectors to pay for compiling it again, and its streams
// have been passed over often enough, since they were last needed packed, to pay for transposing them.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "runtime/device/fork.h"
#include "runtime/engines/cpu/cpu_program.h"
#include "runtime/engines/cpu/planes/vector_buffer.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {

/// The later ones prevail.
enum class Preference : std::uint8_t { None, Planes, Packed };

/// By memory, for a kernel whose streams are all packed.
std::vector<Preference> preferencesOf(const lift::Kernel& kernel, const Target& target);

/// Safe to use from several threads.
class PlaneChooser {
public:
  PlaneChooser(const lift::Shader& shader, const Machine& machine) : shader_(shader), machine_(machine) {}

  /// Chooses the layouts of a launch's streams, adds them to its specialisation, and keeps them for as long as it
  /// lives.
  class Use {
  public:
    Use(PlaneChooser& chooser, const lift::OrderedLaunch& launch, lift::Specialisation& specialisation);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

  private:
    friend PlaneChooser;
    struct Stream {
      VectorBuffer* buffer;
      unsigned binding;
    };
    llvm::SmallVector<Stream, 8> streams_;
  };

private:
  void choose(std::span<const Use::Stream> streams, const lift::OrderedLaunch& launch,
              const lift::Specialisation& specialisation);
  void findPreferences(const lift::Specialisation& specialisation);

  const lift::Shader& shader_;
  const Machine& machine_;
  std::atomic<float> bytesMoved_ = 0;
  device::ForkSafeMutex mutex_;
  std::atomic<bool> hasPreferences_ = false;
  std::vector<Preference> preferences_;  ///< By binding, as for the first launch that needed them.
};

}  // namespace brcc::cpu
