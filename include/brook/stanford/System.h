// Back ends, time and aligned memory in Stanford's API.
#ifndef BROOK_STANFORD_SYSTEM_H
#define BROOK_STANFORD_SYSTEM_H

#include <stddef.h>

#include "../ExportDef.h"
#include "../Portability.h"

#define BRTALIGNED BROOK_ALIGNED(16)
#define BRTTLS BROOK_THREAD_LOCAL

// Programs print it with %lld.
typedef brook_detail::LongLong brint64;

namespace brook {

typedef brint64 int64;
class Runtime;

/// Chooses where the calling thread creates streams. "cpu", "opencl", "check" and "source" are those engines. Null, or
/// the name of an old GPU back end, leaves the choice to BRT_RUNTIME. Returns null if there is no such device.
BROOK_API Runtime* initialize(const char* name = 0, void* context = 0);
/// As early Brook+ has it. `description` lasts until the process ends, and `threads` is about how many fill the device.
BROOK_API Runtime* initialize(const char* name, void* context, char** description, int* threads);
/// Finishes, and forgets the calling thread's choice. Its streams stay valid.
BROOK_API void finalize();
/// Waits for the kernels that the calling thread has called.
BROOK_API void finish();
/// These handed a graphics context to and fro. There is none, so nothing needs doing.
inline void bind() {}
inline void unbind() {}

/// Names for `initialize` that can be used here, "cpu" first, and then null.
BROOK_API const char** runtimeTargets();
/// From a steady clock.
BROOK_API int64 microseconds();

}  // namespace brook

extern "C" {

BROOK_API const char** brruntimes();
BROOK_API void brsetruntime(const char* name);
BROOK_API brint64 brmicroseconds();

/// As their namesakes in C, but aligned to 32 bytes. On Windows, `free` does not take them.
BROOK_API void* brmalloc(size_t size);
BROOK_API void* brcalloc(size_t count, size_t size);
BROOK_API void* brrealloc(void* memory, size_t size);
BROOK_API void brfree(void* memory);
}

#endif
