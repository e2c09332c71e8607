#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "core/system/library.h"
#include "core/system/system.h"

extern "C" char __dso_handle;

namespace brcc::system {

namespace fs = std::filesystem;

std::vector<std::string> argumentsOf(int argc, char** argv) { return {argv + 1, argv + argc}; }
std::uint64_t processId() { return getpid(); }
std::uint64_t threadId() { return gettid(); }
bool isMainThread() { return gettid() == getpid(); }
bool isBeingTornDown() { return false; }
void onFork(void (*before)(), void (*inParent)(), void (*inChild)()) { pthread_atfork(before, inParent, inChild); }
void atThreadEnd(void (*destroy)(void*), void* object) { abi::__cxa_thread_atexit(destroy, object, &__dso_handle); }

unsigned usableCores() {
  cpu_set_t cores;
  const unsigned allowed =
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
  return std::min(allowed, cpuQuota().value_or(allowed));
}

std::uint64_t physicalMemoryBytes() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize(); }
std::size_t lastLevelCacheBytes() { return std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L); }
std::size_t coreCacheBytes() { return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L); }

void tuneHeapForShortRun() {
  constexpr int mebibyte = 1 << 20, hugePage = 2 * mebibyte, step = 128 * mebibyte;
  // Growing the heap in small steps would add 5%.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, step);
  mallopt(M_MMAP_THRESHOLD, 32 * mebibyte);
  // Small blocks are merged as they are freed, while they are still in the cache.
  mallopt(M_MXFAST, 0);
  // Page faults would add 3%. A block that is never touched grows the heap, and then fills it up to a huge page.
  static void* volatile filler = std::malloc(mebibyte);
  const std::size_t bytes = mebibyte + -(reinterpret_cast<std::uintptr_t>(filler) + mebibyte) % hugePage;
  if (filler == nullptr) return;
  preferHugePages(static_cast<std::byte*>(filler) + bytes, step - hugePage);
  if (void* grown = std::realloc(filler, bytes)) filler = grown;
}

void* mapPages(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

void preferHugePages(void* start, std::size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }
void unmapPages(void* start, std::size_t bytes) { munmap(start, bytes); }

bool canMakeMemoryExecutable() {
  void* page = mapPages(1);
  if (page == nullptr) return true;
  const bool isRefused = mprotect(page, 1, PROT_READ | PROT_EXEC) != 0 && (errno == EACCES || errno == EPERM);
  unmapPages(page, 1);
  return !isRefused;
}

void* reallocateAligned(void* block, std::size_t bytes, std::size_t alignment) {
  void* aligned = nullptr;
  if (posix_memalign(&aligned, alignment, bytes) != 0) return nullptr;
  if (block != nullptr) std::memcpy(aligned, block, std::min(bytes, malloc_usable_size(block)));
  std::free(block);
  return aligned;
}

void freeAligned(void* block) { std::free(block); }

bool exchangeFiles(const std::string& first, const std::string& second) {
  return renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
}

std::FILE* createNewFile(const fs::path& path) { return std::fopen(path.c_str(), "wx"); }

fs::path userCacheFolder() {
  if (const auto caches = pathInVariable("XDG_CACHE_HOME"); caches && caches->is_absolute()) return *caches;
  if (const auto home = pathInVariable("HOME"); home && home->is_absolute()) return *home / ".cache";
  return {};
}

std::optional<fs::path> pathInVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<fs::path>(value) : std::nullopt;
}

fs::path ownFile() {
  Dl_info symbol;
  void* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&ownFile), &symbol, &object, RTLD_DL_LINKMAP);
  const fs::path name = static_cast<link_map*>(object)->l_name;
  if (name.empty()) return fs::read_symlink("/proc/self/exe");
  // The name may be relative to a folder that the process has left.
  char origin[PATH_MAX];
  dlinfo(object, RTLD_DI_ORIGIN, origin);
  return fs::weakly_canonical(origin / name.filename());
}

Library::Library(const fs::path& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_NODELETE)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

void* Library::find(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) throw std::runtime_error(dlerror());
  return function;
}

void* findFunction(const char* name) { return dlsym(RTLD_DEFAULT, name); }

struct Fibre::State {
  std::unique_ptr<std::byte[]> stack;
  ucontext_t own{}, resumer{};
};

Fibre::Fibre(void (*body)(), std::size_t stackBytes) : state_(std::make_unique<State>()) {
  state_->stack = std::make_unique_for_overwrite<std::byte[]>(stackBytes);
  getcontext(&state_->own);
  state_->own.uc_stack = {.ss_sp = state_->stack.get(), .ss_size = stackBytes};
  state_->own.uc_link = &state_->resumer;
  makecontext(&state_->own, body, 0);
}

Fibre::~Fibre() = default;
void Fibre::resume() { swapcontext(&state_->resumer, &state_->own); }
void Fibre::yield() { swapcontext(&state_->own, &state_->resumer); }

}  // namespace brcc::system
