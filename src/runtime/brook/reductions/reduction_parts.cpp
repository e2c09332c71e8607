#include "runtime/brook/reductions/reduction_parts.h"

#include "brook/source/Launch.h"

namespace brcc::runtime {

using brook::source::Entry;

ReductionParts::ReductionParts(Call& call, const Argument& input) : call_(call) {
  const brook::KernelDescData& whole = call.descriptor();
  // An indexed operation takes the body as a plain function.
  if (whole.foldOperator == nullptr || input.stream->isFoldedInOrder) return;

  const auto* source = static_cast<const Entry*>(call.entry("cpu"));
  const auto tableOf = [&](const brook::KernelDesc& part, const Entry* Entry::* entry) {
    return Table{
        "cal", &part, "cpu", source != nullptr ? source->*entry : nullptr, "cpu-layouts", call.entry("cpu-layouts")};
  };
  operator_ = tableOf(*whole.foldOperator, &Entry::foldOperator);
  if (whole.mappingFold != nullptr) mappingFold_ = tableOf(*whole.mappingFold, &Entry::mappingFold);
  own_ = call.exchangeTable(operator_.data());
  take(Operands::Elements);
}

ReductionParts::~ReductionParts() {
  if (own_ != nullptr) call_.exchangeTable(own_);
}

void ReductionParts::take(Operands operands) {
  if (!mappingFold_) return;
  mapsOperands_ = operands == Operands::Elements;
  call_.exchangeTable(mapsOperands_ ? mappingFold_->data() : operator_.data());
}

}  // namespace brcc::runtime
