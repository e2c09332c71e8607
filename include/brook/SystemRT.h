// Settings of the runtime as a whole.
#ifndef BROOK_SYSTEMRT_H
#define BROOK_SYSTEMRT_H

#include "ExportDef.h"

typedef void (*MemoryHandler)();

namespace brook {

/// Sets a function to call when a stream cannot be allocated. The allocation is then tried once more.
BROOK_API void setMemoryHandle(MemoryHandler handler);

}  // namespace brook

#endif
