// The nest of loops in which an engine runs a box of threads.
//
// Engines know only loops: the innermost runs along vectors or work-items, the second down rows, and any others through
// planes. The axis along which the first output is densest becomes the innermost loop, so a transposed array or the
// face of a cube runs like any other. If a shader does not use its position, axes that continue each other in all its
// streams become one loop.
//
// An engine that runs rows as vectors can ask for two more forms. Short rows, such as the colours of
// `float image[y][x][3]`, are *joined*, and the threads find x and the colour by dividing. A launch of rank 1 whose
// threads find their row and column as `i / n` and `i % n` is *cut* into those rows, and then none divides.
#pragma once

#include "runtime/device/device.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

struct OrderedLaunch : device::Launch {
  OrderedLaunch(const Shader& shader, const device::Launch& launch, bool reshapesRows = false);

  bool isEmpty() const { return groups == 0 && countOf(loops.size) == 0; }

  std::array<std::uint8_t, maxRank> axes{0, 1, 2, 3};  ///< By loop. Along those beyond `depth`, there is one position.
  unsigned depth = 2;
  std::uint8_t shortRow = 0;  ///< If not 0, the innermost loop runs through axes 0 and 1, in rows of this length.
  Box loops;                  ///< By loop.
  Box wholeLoops;             ///< The same for a launch over all of the first output.
  std::uint64_t bytes = 0;    ///< About those that it reads and writes.
  Box interior;               ///< Left to an engine whose kernel tests for it.
  /// Then the loops have whole rows, and the engine must skip what of the first and last is not in `threads`.
  bool isCutIntoRows = false;

private:
  bool tryToCutIntoRows(const Shader& shader);
  void orderAxes(const Shader& shader, bool joinsShortRows);
};

}  // namespace brcc::lift
