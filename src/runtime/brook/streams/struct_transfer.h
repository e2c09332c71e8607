// Moves structs between the host and a region. Both wait, and throw if the storage is damaged.
#pragma once

#include "runtime/brook/streams/storage.h"

namespace brcc::runtime {

void uploadStructs(const void* source, const Region& target);
void downloadStructs(const Region& source, void* target);

}  // namespace brcc::runtime
