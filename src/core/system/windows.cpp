#include <cxxabi.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <sys/stat.h>
#include <windows.h>
// These need windows.h first.
#include <psapi.h>
#include <shellapi.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <span>
#include <sstream>
#include <system_error>

#include "core/system/library.h"
#include "core/system/system.h"

extern "C" void* __dso_handle;
extern "C" IMAGE_DOS_HEADER __ImageBase;
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace brcc::system {
namespace {

namespace fs = std::filesystem;

/// The thread that loaded this module.
const DWORD mainThread = GetCurrentThreadId();

}  // namespace

std::vector<std::string> argumentsOf(int /*argc*/, char** /*argv*/) {
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(fs::path(wide[i]).string());
  LocalFree(wide);
  return arguments;
}

std::uint64_t processId() { return GetCurrentProcessId(); }
std::uint64_t threadId() { return GetCurrentThreadId(); }
bool isMainThread() { return GetCurrentThreadId() == mainThread; }
bool isBeingTornDown() { return RtlDllShutdownInProgress() != 0; }
void onFork(void (* /*before*/)(), void (* /*inParent*/)(), void (* /*inChild*/)()) {}
void atThreadEnd(void (*destroy)(void*), void* object) { abi::__cxa_thread_atexit(destroy, object, &__dso_handle); }

unsigned usableCores() {
  DWORD_PTR own = 1, all = 1;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return std::max(std::popcount(own), 1);
}

std::optional<unsigned> cpuQuota(const fs::path& /*root*/) { return std::nullopt; }

std::uint64_t physicalMemoryBytes() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::size_t lastLevelCacheBytes() { return 0; }
std::size_t coreCacheBytes() { return 0; }

void tuneHeapForShortRun() {}
void* mapPages(std::size_t bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
/// Large pages need a privilege that users lack.
void preferHugePages(void* /*start*/, std::size_t /*bytes*/) {}
void unmapPages(void* start, std::size_t /*bytes*/) { VirtualFree(start, 0, MEM_RELEASE); }

bool canMakeMemoryExecutable() {
  void* page = mapPages(1);
  if (page == nullptr) return true;
  DWORD before = 0;
  const bool isAllowed = VirtualProtect(page, 1, PAGE_EXECUTE_READ, &before) != 0;
  unmapPages(page, 1);
  return isAllowed;
}

void* reallocateAligned(void* block, std::size_t bytes, std::size_t alignment) {
  return bytes <= PTRDIFF_MAX ? _aligned_realloc(block, bytes, alignment) : nullptr;
}

void freeAligned(void* block) { _aligned_free(block); }

bool exchangeFiles(const std::string& /*first*/, const std::string& /*second*/) { return false; }

/// Its `fopen` has no mode for that.
std::FILE* createNewFile(const fs::path& path) {
  const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  return descriptor >= 0 ? _fdopen(descriptor, "w") : nullptr;
}

/// They inherit the rights of the user's profile.
void createPrivateFolders(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
}

bool isWritableByOthers(const fs::path& /*path*/) { return false; }

std::optional<std::string> readPrivateFile(const fs::path& path) {
  std::ostringstream contents;
  if (!(contents << std::ifstream(path, std::ios::binary).rdbuf())) return std::nullopt;
  return std::move(contents).str();
}

void appendToPrivateFile(const fs::path& path, std::string_view text) { std::ofstream(path, std::ios::app) << text; }

fs::path userCacheFolder() { return pathInVariable("LOCALAPPDATA").value_or(fs::path()); }

std::optional<fs::path> pathInVariable(const char* name) {
  const wchar_t* value = _wgetenv(fs::path(name).c_str());
  return value != nullptr ? std::optional<fs::path>(value) : std::nullopt;
}

fs::path ownFile() {
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetModuleFileNameW(reinterpret_cast<HMODULE>(&__ImageBase), name.data(), name.size()));
  return name;
}

Library::Library(const fs::path& file) : handle_(LoadLibraryW(fs::path(file).make_preferred().c_str())) {
  const int cause = static_cast<int>(GetLastError());
  if (handle_ == nullptr) throw std::system_error(cause, std::system_category(), file.string());
}

void* Library::find(const char* name) const {
  const FARPROC function = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (function == nullptr) throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), name);
  return reinterpret_cast<void*>(function);
}

void* findFunction(const char* name) {
  HMODULE modules[1024];
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes);
  for (const HMODULE module : std::span(modules, std::min<std::size_t>(bytes, sizeof modules) / sizeof(HMODULE)))
    if (const FARPROC function = GetProcAddress(module, name)) return reinterpret_cast<void*>(function);
  return nullptr;
}

struct Fibre::State {
  void (*body)();
  void* own = nullptr;
  void* resumer = nullptr;
};

Fibre::Fibre(void (*body)(), std::size_t stackBytes) : state_(std::make_unique<State>(body)) {
  // Returning from a fibre would end the thread.
  const auto run = [](void* state) {
    static_cast<State*>(state)->body();
    SwitchToFiber(static_cast<State*>(state)->resumer);
  };
  state_->own = CreateFiberEx(0, stackBytes, 0, run, state_.get());
  if (state_->own == nullptr) throw std::bad_alloc();
}

Fibre::~Fibre() { DeleteFiber(state_->own); }

void Fibre::resume() {
  const bool isOnFibre = IsThreadAFiber() != 0;
  state_->resumer = isOnFibre ? GetCurrentFiber() : ConvertThreadToFiber(nullptr);
  SwitchToFiber(state_->own);
  if (!isOnFibre) ConvertFiberToThread();
}

void Fibre::yield() { SwitchToFiber(state_->resumer); }

}  // namespace brcc::system
