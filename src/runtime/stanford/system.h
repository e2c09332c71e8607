// What brook::finish waits for.
#pragma once

#include "runtime/brook/streams/storage.h"

namespace brcc::stanford {

/// Notes that the calling thread has queued work on the storage.
void noteWork(const runtime::Storage& storage);

}  // namespace brcc::stanford
