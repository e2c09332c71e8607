// On R7xx a thread can write only its own slice of shared memory, at a constant offset. This finds whether a kernel
// keeps to that, by reading each written index as `stride * thread + offset`, where the threads of a group
// are numbered x fastest.
#include <unordered_map>

#include "compiler/sema/passes.h"
#include "compiler/sema/walk.h"
#include "core/il/limits.h"

namespace brcc::sema {
namespace {

constexpr std::uint32_t wordBytes = 4;
/// In a slice, each scalar or vector takes a whole slot.
constexpr std::uint32_t slotWords = 4;

/// Why, and where, a kernel needs Evergreen.
using Obstacle = std::optional<Diagnostic::Note>;

/// Arithmetic wraps, as the kernel's does.
struct Affine {
  using Strides = std::array<std::uint32_t, 3>;

  Strides strides{};  ///< For x, y and z of `instanceInGroup()`.
  std::uint32_t offset = 0;

  bool isConstant() const { return strides == Strides{}; }
  Affine plus(const Affine& other, std::uint32_t factor) const {
    Affine sum{.offset = offset + other.offset * factor};
    for (std::size_t i = 0; i < strides.size(); ++i) sum.strides[i] = strides[i] + other.strides[i] * factor;
    return sum;
  }
};

/// `stride` times the number of the thread.
Affine::Strides stridesOfThread(const Function& kernel, std::uint32_t stride) {
  Affine::Strides strides{};
  for (std::size_t i = 0; i < strides.size(); stride *= kernel.groupShape[i++])
    strides[i] = i == 0 || kernel.groupShape[i] > 1 ? stride : 0;
  return strides;
}

class AffineReader {
public:
  explicit AffineReader(const Function& kernel) : groupShape_(kernel.groupShape) {
    forEachWrite(*kernel.body, [&](const Expr& place, const Expr* value) {
      if (place.kind == ExprKind::Variable) assigned_[place.variable] = value;
    });
  }

  std::optional<Affine> read(const Expr& index) {
    steps_ = 0;
    return read(index, 0);
  }

private:
  std::optional<Affine> read(const Expr& expr, unsigned lane) {
    if (++steps_ > maxSteps || !expr.type.isInteger()) return std::nullopt;
    if (expr.constant) return Affine{.offset = static_cast<std::uint32_t>(bitsOfInteger(*expr.constant))};
    if (bitsOf(expr.type.scalar) != 32) return std::nullopt;
    if (expr.kind == ExprKind::Builtin && expr.builtin == Builtin::InstanceInGroup) return coordinate(lane);
    if (expr.kind == ExprKind::Swizzle) return read(*expr.operands[0], expr.lanes[lane]);
    if (expr.kind == ExprKind::Convert) return read(*expr.operands[0], lane);
    if (expr.kind == ExprKind::Binary)
      return combine(expr.op, read(*expr.operands[0], lane), read(*expr.operands[1], lane));
    const Expr* value = expr.kind == ExprKind::Variable ? soleValueOf(*expr.variable) : nullptr;
    return value != nullptr ? read(*value, lane) : std::nullopt;
  }

  Affine coordinate(unsigned axis) const {
    Affine affine;
    if (axis == 0 || (axis < groupShape_.size() && groupShape_[axis] > 1)) affine.strides[axis] = 1;
    return affine;
  }

  /// Null unless one write gives the whole variable its value.
  const Expr* soleValueOf(const Variable& variable) {
    if (variable.storage != Storage::Local || variable.writes != 1) return nullptr;
    return variable.initializer != nullptr ? variable.initializer : assigned_[&variable];
  }

  static std::optional<Affine> combine(Operator op, std::optional<Affine> a, std::optional<Affine> b) {
    if (!a || !b) return std::nullopt;
    if (op == Operator::Add || op == Operator::Subtract) return a->plus(*b, op == Operator::Add ? 1 : -1);
    if (op == Operator::Multiply && a->isConstant()) std::swap(a, b);
    if (!b->isConstant() || (op != Operator::Multiply && op != Operator::ShiftLeft)) return std::nullopt;
    const std::uint32_t factor = op == Operator::Multiply ? b->offset : 1U << (b->offset & 31);
    return Affine().plus(*a, factor);
  }

  /// Following variables can take exponential time, or go round in a circle. No real index is nearly this long.
  static constexpr unsigned maxSteps = 256;
  std::array<std::uint32_t, 3> groupShape_;
  std::unordered_map<const Variable*, const Expr*> assigned_;
  unsigned steps_ = 0;
};

/// The Index that picks the element of which a place is a part; null if the place is not that simple.
Expr* elementOf(Expr& place) {
  if (place.type.isArray() || place.kind == ExprKind::Variable) return nullptr;
  Expr* part = &place;
  while (part->operands[0]->kind != ExprKind::Variable) part = part->operands[0];
  return part->kind == ExprKind::Index ? part : nullptr;
}

Obstacle placeInSlices(Function& kernel) {
  std::uint32_t& words = kernel.shared.words;
  for (Variable* variable : kernel.shared.variables) {
    if (variable->type.rank() != 1) return {{variable->range, "on R7xx it must be an array of one dimension"}};
    variable->sharedBase = words;
    words += slotWords * kernel.elementsPerThread(*variable) * variable->type.element->leafCount();
    if (words > il::limits::ldsDwordsPerThread || words * kernel.groupSize > il::radeon::r700SharedBytes / wordBytes)
      return {{variable->range, "R7xx has 16 elements for each thread and 1024 for a group"}};
  }
  return std::nullopt;
}

/// Gives each write its element's place among those of its thread.
Obstacle placeWrites(const Function& kernel) {
  AffineReader reader(kernel);
  Obstacle obstacle;
  forEachWrite(*kernel.body, [&](Expr& place, const Expr* /*value*/) {
    const Variable& variable = *place.root();
    if (obstacle || variable.storage != Storage::Shared) return;
    const std::uint32_t stride = kernel.elementsPerThread(variable);
    Expr* element = elementOf(place);
    const std::optional<Affine> index = element != nullptr ? reader.read(*element->operands[1]) : std::nullopt;
    if (index && index->strides == stridesOfThread(kernel, stride) && index->offset < stride) {
      element->index = index->offset;
      return;
    }
    obstacle = {place.range, fmt::format("on R7xx a thread writes only '{0}[{1} * instanceInGroup().x + k]', with a "
                                         "constant k below {1}; let it write there, and read from anywhere after "
                                         "syncGroup()",
                                         variable.name, stride)};
  });
  return obstacle;
}

/// Whether each number of 64 bits is at an even word, as its atomics need, if the object starts at that word.
bool alignsWideNumbers(const Type& type, std::uint32_t word) {
  if (type.isArray())
    return alignsWideNumbers(*type.element, word) && alignsWideNumbers(*type.element, word + type.element->wordCount());
  if (!type.isStruct()) return word % wordsOf(type.scalar) == 0;
  return std::ranges::all_of(type.record->fields,
                             [&](const Field& field) { return alignsWideNumbers(field.type, word + field.firstWord); });
}

/// Gives the bytes that they take.
std::uint64_t placeEndToEnd(SharedMemory& shared, std::uint32_t alignment) {
  std::uint64_t words = 0;
  for (Variable* variable : shared.variables) {
    variable->sharedBase = words;
    words += (variable->type.wordCount() + alignment - 1) / alignment * alignment;
  }
  shared.isSliced = false;
  shared.words = words;
  return words * wordBytes;
}

}  // namespace

void layOutSharedMemory(Function& kernel, const Options& options, Diagnostics& diagnostics) {
  if (kernel.shared.variables.empty()) return;
  Obstacle obstacle;
  const bool isForEvergreen = options.target == Target::Evergreen || kernel.needsUavs();
  if (!isForEvergreen) {
    obstacle = placeInSlices(kernel);
    if (!obstacle) obstacle = placeWrites(kernel);
    if (!obstacle) return;
  }

  for (const Variable* variable : kernel.shared.variables) {
    if (variable->hasAtomics && kernel.hasWideAtomics() && !alignsWideNumbers(variable->type, 0))
      diagnostics.report<Diag::InvalidShared>(
          variable->range, variable->name,
          "has atomics, so its fields of 64 bits need offsets and a struct's size that are multiples of 8");
  }
  if (const std::uint64_t bytes = placeEndToEnd(kernel.shared, kernel.hasWideAtomics() ? 2 : 1);
      bytes > il::limits::sharedBytes) {
    const Variable& last = *kernel.shared.variables.back();
    diagnostics.report<Diag::InvalidShared>(
        last.range, last.name,
        fmt::format("brings the total to {} bytes, and a group has {}", bytes, il::limits::sharedBytes));
  } else if (isForEvergreen) {
    return;
  } else if (!options.target) {
    diagnostics.report<Diag::NeedsEvergreen>(obstacle->range, obstacle->message);
  } else if (options.target == Target::R700) {
    diagnostics.report<Diag::NotOnR700>(obstacle->range, obstacle->message);
  }
}

}  // namespace brcc::sema
