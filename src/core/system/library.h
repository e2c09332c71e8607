// A shared library that is found at run time.
#pragma once

#include <filesystem>

namespace brcc::system {

#ifdef _WIN32
inline constexpr const char* moduleSuffix = ".dll";
inline constexpr const char* nvidiaDriver = "nvcuda.dll";
#else
inline constexpr const char* moduleSuffix = ".so";
inline constexpr const char* nvidiaDriver = "libcuda.so.1";
#endif

/// It stays loaded for good. Both members throw `std::runtime_error` if what they name is missing.
class Library {
public:
  /// A file without a folder is looked for where the system looks.
  explicit Library(const std::filesystem::path& file);

  template <class Function>
  void load(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name));
  }

private:
  void* find(const char* name) const;

  void* handle_;
};

}  // namespace brcc::system
