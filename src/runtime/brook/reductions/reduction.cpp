#include "runtime/brook/reductions/reduction.h"

#include <algorithm>

#include "runtime/brook/reductions/folding.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/element.h"

namespace brcc::runtime {
namespace {

/// The specification folds `<H, W>` to `<H>` row by row. AMD's runtime lines up x with x, and programs ran on that.
std::optional<std::string> adviceOnRows(const Region& input, const Region& output) {
  if (output.rank >= input.rank || countOf(output.shape) == 1) return std::nullopt;
  const unsigned dropped = input.rank - output.rank;
  Extent rows = unitShape;
  for (unsigned i = 0; i < output.rank; ++i) {
    if (output.shape[i] != input.shape[i + dropped]) return std::nullopt;
    rows[i + dropped] = output.shape[i];
  }
  return fmt::format(
      "a result of lower rank lines up with x, as on AMD's runtime; to fold each row, as the "
      "specification says, give it the size {}",
      toText(rows, input.rank));
}

Extent factorOf(Call& call, const Argument& input, const Argument& output) {
  const Region &from = input.region, &to = output.region;
  Extent factor{};
  for (unsigned i = 0; i < maxRank; ++i) {
    factor[i] = from.shape[i] / to.shape[i];
    if (from.shape[i] % to.shape[i] == 0) continue;
    const std::optional<std::string> advice = adviceOnRows(from, to);
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, which is not a multiple of that of {}, {}{}",
                  call.nameOf(input), from.shapeText(), call.nameOf(output), to.shapeText(),
                  advice ? "; " + *advice : "");
  }
  if (!from.device().info().reportsMistakes) return factor;
  if (const std::optional<std::string> advice = adviceOnRows(from, to))
    call.note("rows", fmt::format("{} is reduced to {}: {}", from.shapeText(), to.shapeText(), *advice));
  return factor;
}

bool isReadByCall(Call& call, const Region& region) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
    return argument.isRead() && argument.region.overlaps(region);
  });
}

void fillWithIdentity(Call& call, const Argument& input, Argument& output) {
  const Region& result = output.region;
  const std::vector<device::ConstantSlot>& identity = call.descriptor().identity;
  const std::vector<Field>& fields = result.type().fields;
  if (identity.size() != fields.size()) {
    // The stub goes on to copy its stream to the user's variable, which must be left alone.
    if (output.role == Role::ReduceToValue) output.stream->elements.shape[0] = 0;
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} is empty, and the reduction has no identity to give instead",
                  call.nameOf(input));
  }
  Bytes element(result.type().hostSize);
  for (std::size_t i = 0; i < fields.size(); ++i)
    device::storeElement(&element[fields[i].hostOffset], fields[i].format, identity[i]);
  fill(result, element.data());
}

}  // namespace

void runReduction(Call& call) {
  Argument *input = call.find(Role::Input), *output = call.findResult();
  if (input == nullptr)
    throw Failure(brook::BR_ERROR_KERNEL, "a reduction needs an input stream and a reduce argument");
  if (input->region.type() != output->region.type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} have different types", call.nameOf(*input),
                  call.nameOf(*output));
  if (output->region.isEmpty()) return;
  if (input->region.isEmpty()) return fillWithIdentity(call, *input, *output);
  const Extent factor = factorOf(call, *input, *output);

  if (!input->region.storage->isOnDevice()) call.substituteCopy(*input);
  const auto foldInto = [&](const Region& target) {
    foldBlocks(call, FoldKernels::of(call, *input), input->region, target, factor);
  };
  const Region result = output->region;
  if (output->role == Role::ReduceToValue && input->region.device().info().hasCommandQueue) {
    // The stub downloads its stream next.
    const brook::StreamData made =
        makeStream(*input->stream->device, result.type(), result.rank, result.shape, Storage::Kind::Result);
    foldInto(made.impl()->region());
    return output->stream->takeElementsOf(*made.impl());
  }
  // The stub of a reduction to a scalar makes its result on the thread's device, which may not be the input's.
  if (&result.device() == &input->region.device() && result.isDense() && !isReadByCall(call, result))
    return foldInto(result);
  const Region target = call.temporary(input->region, result.rank, result.shape,
                                       result.storage->isOnDevice() ? Storage::Kind::Scratch : Storage::Kind::Result);
  foldInto(target);
  copy(target, result);
}

}  // namespace brcc::runtime
