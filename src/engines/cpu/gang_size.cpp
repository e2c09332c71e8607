#include "engines/cpu/gang_size.h"

#include <cstdlib>

namespace brcc::cpu {

unsigned chooseParts(const lift::Kernel&, const lift::Shapes& shapes, const Target& target, unsigned maxThreads) {
  unsigned parts = std::getenv("PARTS") ? std::atoi(std::getenv("PARTS")) : 2;
  while (parts > 1 && (parts * target.lanes > shapes.maxThreads || parts / 2 * target.lanes >= maxThreads)) parts /= 2;
  return parts;
}

}  // namespace brcc::cpu
