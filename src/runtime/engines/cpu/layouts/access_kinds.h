// Which loads of a gang are whole vectors, and which go through tiles.
#pragma once

#include "runtime/engines/cpu/target.h"
#include "runtime/lift/analyses/runs.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/walks.h"

namespace brcc::cpu {

/// The format in which elements are moved: narrow channels that fill words travel as those words.
device::Format packedFormat(device::Format format);

/// Whether elements at this index are close enough to be loaded as whole vectors and picked apart.
bool isDense(const lift::Shape& index, device::Format format);

/// Whether such an operation gives one of the values that make this one differ between threads.
bool isMadeWith(const ir::Function& function, const lift::Shapes& shapes, ir::Value value, bool (*matches)(ir::Op),
                unsigned depth = 0);

/// An index made from the position alone, by clamping, mirroring or halving, often keeps neighbours close.
bool mayBeClose(const ir::Function& function, const lift::Shapes& shapes, ir::Value index);

/// Whether the index is a sum of terms that shift, mask or divide the thread's column, as in a butterfly;
/// codegen/patterns.h has what that allows.
bool hasPattern(const ir::Function& function, const lift::Shapes& shapes, ir::Value index);

/// Whether neighbouring threads' elements are too far apart for one vector to hold them.
bool liesApart(const ir::Function& function, const lift::Shapes& shapes, ir::Value index);

/// The runs whose elements would otherwise each be gathered.
lift::Runs runsToJoin(const lift::Kernel& kernel, const lift::Shapes& shapes);

/// The walks for which a tile pays; the others have a step of 0.
std::vector<lift::Walk> walksToFollow(const lift::Kernel& kernel, const lift::Shapes& shapes, const Target& target);

/// A kernel that gathers is not bound by its stores, and on Skylake each gather waits for those that bypass the cache.
bool gainsByBypassingCache(const lift::Kernel& kernel, const lift::Shapes& shapes);

}  // namespace brcc::cpu
