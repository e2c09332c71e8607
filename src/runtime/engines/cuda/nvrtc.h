// NVIDIA's compiler for CUDA C, which is found at run time.
#pragma once

#include <vector>

#include "core/system/library.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::cuda {

class Nvrtc {
public:
  /// The newest whose code that driver takes, and that knows such a device or an older one. `driver` is a version as in
  /// 12040, and `architecture` a compute capability as in 90. Throws `device::Error` if there is none.
  static Nvrtc find(int driver, int architecture);

  /// That of its code, which may be older than the device's.
  int architecture() const { return architecture_; }
  /// Tells the code of two compilers apart.
  std::string version() const;
  /// A binary for the device, or PTX if it is newer than the compiler. Throws `device::Unsupported` with the log.
  std::string compile(const gpu::Translation& translation) const;

private:
  using Program = struct ProgramObject*;
  /// One of the things that a program gives.
  struct Output {
    std::string of(Program program) const;

    int (*size)(Program, std::size_t*);
    int (*text)(Program, char*);
  };

  Nvrtc(const system::Library& library, int architecture);

  int (*version_)(int*, int*);
  int (*create_)(Program*, const char*, const char*, int, const char* const*, const char* const*);
  int (*destroy_)(Program*);
  int (*compile_)(Program, int, const char* const*);
  Output log_{}, code_{};
  int architecture_;
  std::string target_;
};

}  // namespace brcc::cuda
