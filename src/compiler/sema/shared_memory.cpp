// On R7xx a thread can write only its own slice of shared memory, at a constant offset. This finds whether a kernel
// keeps to that, by reading each written index as `stride * instanceInGroup().x + offset`.
#include <algorithm>

#include "compiler/sema/checker.h"
#include "core/il/limits.h"

namespace brcc::sema {
namespace {

/// Arithmetic wraps, as the kernel's does.
struct Affine {
  std::uint32_t stride = 0;
  std::uint32_t offset = 0;
};

class AffineReader {
public:
  std::optional<Affine> read(const Expr& expr, unsigned lane) {
    if (++steps_ > maxSteps || !expr.type.isInteger()) return std::nullopt;
    if (expr.constant) return Affine{0, static_cast<std::uint32_t>(static_cast<std::int64_t>(*expr.constant))};
    if (bitsOf(expr.type.scalar) != 32) return std::nullopt;
    switch (expr.kind) {
      case ExprKind::Builtin:
        return expr.builtin == Builtin::InstanceInGroup ? std::optional(Affine{lane == 0, 0}) : std::nullopt;
      case ExprKind::Variable: {
        const Variable& variable = *expr.variable;
        const bool isFixed =
            variable.storage == Storage::Local && variable.writes == 1 && variable.soleValue != nullptr;
        return isFixed ? read(*variable.soleValue, lane) : std::nullopt;
      }
      case ExprKind::Swizzle: return read(*expr.operands[0], expr.lanes[lane]);
      case ExprKind::Convert: return read(*expr.operands[0], lane);
      case ExprKind::Binary: return combine(expr.op, read(*expr.operands[0], lane), read(*expr.operands[1], lane));
      default: return std::nullopt;
    }
  }

private:
  static std::optional<Affine> combine(Operator op, std::optional<Affine> a, std::optional<Affine> b) {
    if (!a || !b) return std::nullopt;
    if (op == Operator::Add) return Affine{a->stride + b->stride, a->offset + b->offset};
    if (op == Operator::Subtract) return Affine{a->stride - b->stride, a->offset - b->offset};
    if (op == Operator::Multiply && a->stride == 0) std::swap(a, b);
    if (b->stride != 0 || (op != Operator::Multiply && op != Operator::ShiftLeft)) return std::nullopt;
    const std::uint32_t factor = op == Operator::Multiply ? b->offset : 1U << (b->offset & 31);
    return Affine{a->stride * factor, a->offset * factor};
  }

  static constexpr unsigned maxSteps = 256;
  unsigned steps_ = 0;
};

std::uint32_t elementsPerThread(const Variable& variable, const Function& kernel) {
  return (variable.type.length + kernel.groupSize - 1) / kernel.groupSize;
}

std::optional<Diagnostic::Note> layOutSlices(Function& kernel, std::span<const SharedWrite> writes) {
  std::uint32_t& words = kernel.shared.words;
  for (Variable* variable : kernel.shared.variables) {
    if (variable->type.rank() != 1) return {{variable->range, "on R7xx it must be an array of one dimension"}};
    variable->sharedBase = words;
    words += 4 * elementsPerThread(*variable, kernel) * variable->type.element->leafCount();
    if (words > il::limits::ldsDwordsPerThread || words * kernel.groupSize > il::radeon::r700SharedBytes / 4) {
      return {{variable->range, "R7xx has 16 elements for each thread and 1024 for a group"}};
    }
  }
  for (const SharedWrite& write : writes) {
    const std::uint32_t stride = elementsPerThread(*write.variable, kernel);
    const auto index = write.element != nullptr ? AffineReader().read(*write.element->operands[1], 0) : std::nullopt;
    if (!index || index->stride != stride || index->offset >= stride) {
      return {{write.range,
               fmt::format("on R7xx a thread writes only '{}[{} * instanceInGroup().x + k]', with a constant k "
                           "below {}; let it write there, and read from anywhere after syncGroup()",
                           write.variable->name, stride, stride)}};
    }
    write.element->index = index->offset;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic::Note> layOutSharedMemory(Function& kernel, std::span<const SharedWrite> writes) {
  auto obstacle = layOutSlices(kernel, writes);
  if (!obstacle) return obstacle;
  kernel.shared.isSliced = false;
  kernel.shared.words = 0;
  for (Variable* variable : kernel.shared.variables) {
    variable->sharedBase = kernel.shared.words;
    kernel.shared.words += variable->type.wordCount();
    if (kernel.shared.words > 1U << 28) break;
  }
  return obstacle;
}

}  // namespace brcc::sema
