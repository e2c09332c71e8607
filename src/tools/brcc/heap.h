#pragma once

namespace brcc {

/// Suits the C library's allocator to one compile. No result depends on it.
void tuneHeap();

}  // namespace brcc
