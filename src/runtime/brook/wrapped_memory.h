// Keeps a stream that wraps the caller's memory in step with it, so that programs mean the same whether the device
// works there or on a mirror. These do nothing for other streams.
#pragma once

#include "runtime/brook/call.h"

namespace brcc::runtime {

/// Before any use of the stream. Throws if it is to be written, and the memory is constant.
void takeFromCaller(Storage& storage, bool willWrite);
/// After it has been written.
void giveToCaller(Storage& storage);

/// The same for a call's arguments. An input that lies in the memory of another stream's output is copied.
void takeFromCaller(Call& call);
void giveToCaller(Call& call);

}  // namespace brcc::runtime
