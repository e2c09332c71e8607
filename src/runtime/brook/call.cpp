#include "runtime/brook/call.h"

#include <algorithm>

#include "runtime/brook/map.h"
#include "runtime/brook/reduction.h"
#include "runtime/brook/transfer.h"
#include "runtime/device/element.h"

namespace brcc::runtime {

Call::Call(const void* const* table, brook::KernelType type) : table_(table), type_(type) {
  constexpr std::size_t usualArguments = 16;
  arguments_.reserve(usualArguments);
}

Call::~Call() {
  for (const Argument& argument : arguments_)
    if (argument.stream != nullptr) argument.stream->release();
}

void Call::pushStream(Role role, StreamImpl* stream) {
  arguments_.push_back({role, stream});
  if (stream != nullptr) stream->retain();
}

void Call::pushConstant(const ConstImpl* constant) {
  Argument& argument = arguments_.emplace_back(Argument{Role::Constant});
  if (constant == nullptr || constant->data == nullptr) return;
  argument.array = *constant;
  argument.value = device::loadElement(static_cast<const std::byte*>(constant->data), formatOf(constant->format));
}

void Call::pushConstantArray(const ConstImpl* constant, std::span<const unsigned> dimensions) {
  Argument& argument = arguments_.emplace_back(Argument{Role::ConstantArray});
  if (constant != nullptr) argument.array = *constant;
  argument.surface.shape = unitShape;
  std::copy_n(dimensions.begin(), std::min<std::size_t>(dimensions.size(), maxRank), argument.surface.shape.begin());
}

Argument* Call::find(Role role) {
  const auto found = std::ranges::find(arguments_, role, &Argument::role);
  return found != arguments_.end() ? &*found : nullptr;
}

void Call::requireElements() const {
  for (const Argument& argument : arguments_)
    if (argument.isStream() && countOf(argument.region.shape) == 0)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} is an empty sub-stream", nameOf(argument));
}

std::string Call::nameOf(const Argument& argument) const {
  const std::size_t index = &argument - arguments_.data();
  const std::vector<std::string>& names = descriptor().argumentNames;
  if (index >= names.size()) return fmt::format("argument {}", index + 1);
  return fmt::format("argument {} ('{}')", index + 1, names[index]);
}

const void* Call::entry(std::string_view backEnd) const {
  for (const void* const* pair = table_; pair != nullptr && pair[0] != nullptr; pair += 2)
    if (backEnd == static_cast<const char*>(pair[0])) return pair[1];
  return nullptr;
}

const brook::KernelDescData& Call::descriptor() const {
  if (const void* descriptor = entry("cal")) return *static_cast<const brook::KernelDesc*>(descriptor)->getData();
  static const brook::KernelDescData none;
  return none;
}

Region Call::temporary(const Region& model, unsigned rank, const Extent& shape) {
  temporaries_.push_back(std::make_unique<Storage>(model.storage->device(), model.storage->type(), rank, shape, true));
  return temporaries_.back()->whole();
}

void Call::substituteCopy(Argument& argument) {
  const Region substitute = temporary(argument.region, argument.region.rank(), argument.region.shape);
  copy(argument.region, substitute);
  argument.region = substitute;
}

void Call::checkArguments() {
  for (Argument& argument : arguments_) {
    if (argument.isStream() ? argument.stream == nullptr : argument.array.data == nullptr)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} is a null pointer", nameOf(argument));
    if (!argument.isStream()) continue;
    if (!argument.stream->exists())
      throw Failure(brook::BR_ERROR_KERNEL, "{} is a stream whose declaration failed", nameOf(argument));
    argument.region = argument.stream->elements;
  }
}

void Call::run(const brook::ArgumentInfo* info) {
  auto forEachOutput = [&](auto visit) {
    for (const Argument& argument : arguments_)
      if (argument.isWritten() && argument.stream != nullptr) visit(*argument.stream);
  };
  for (const Argument& argument : arguments_)
    if (argument.isRead() && argument.stream != nullptr && argument.stream->hasError())
      forEachOutput([&](StreamImpl& output) { argument.stream->passErrorsTo(output, brook::BR_ERROR_KERNEL); });
  try {
    checkArguments();
    type_ == brook::KERNEL_REDUCE ? runReduction(*this) : runMap(*this, info);
  } catch (const std::exception& cause) {
    const auto report =
        std::make_shared<Report>(brook::BR_ERROR_KERNEL, fmt::format("kernel '{}'", descriptor().kernelName()), cause);
    forEachOutput([&](StreamImpl& output) { output.fail(report->code(), report); });
  }
}

}  // namespace brcc::runtime
