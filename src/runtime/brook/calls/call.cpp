#include "runtime/brook/calls/call.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "runtime/brook/streams/transfer.h"
#include "runtime/device/element.h"
#include "runtime/device/messages.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

[[noreturn]] void failMismatch() { throw Failure(brook::BR_ERROR_KERNEL, "the arguments do not match the descriptor"); }

}  // namespace

KernelCode KernelCode::of(const void* const* table) {
  static const auto* const none = new brook::KernelDescData;
  KernelCode code{none};
  for (const void* const* pair = table; pair != nullptr && pair[0] != nullptr; pair += 2) {
    const std::string_view backEnd = static_cast<const char*>(pair[0]);
    if (backEnd == "cal" && pair[1] != nullptr)
      code.descriptor = static_cast<const brook::KernelDesc*>(pair[1])->getData();
    if (backEnd == "cpu") code.source = static_cast<const brook::source::Entry*>(pair[1]);
    if (backEnd == "cpu-layouts") code.layouts = static_cast<const brook::source::Layout*>(pair[1]);
  }
  return code;
}

Call::Call(const KernelCode& code, bool toleratesShapes) : code(code), toleratesShapes(toleratesShapes) {
  constexpr std::size_t usualArguments = 16;
  arguments_.reserve(usualArguments);
}

Call::~Call() {
  for (const Argument& argument : arguments_)
    if (argument.stream != nullptr) argument.stream->release();
}

void Call::pushStream(Role role, StreamImpl* stream) {
  arguments_.emplace_back(role, stream);
  if (stream != nullptr) stream->retain();
}

Argument& Call::insertScatter(StreamImpl* stream, std::size_t following) {
  if (arguments_.size() < following) failMismatch();
  stream->retain();
  return *arguments_.insert(arguments_.end() - following, {Role::Scatter, stream, stream->elements});
}

void Call::pushVout(StreamImpl* stream) {
  for (const Role role : {Role::Output, Role::Scatter}) {
    pushStream(role, stream);
    arguments_.back().isVout = true;
  }
}

void Call::replaceStream(Argument& argument, StreamImpl* stream) {
  stream->retain();
  std::exchange(argument.stream, stream)->release();
}

void Call::pushConstant(const ConstImpl* constant) {
  Argument& argument = arguments_.emplace_back(Role::Constant);
  if (constant == nullptr || constant->data == nullptr) return;
  argument.array = *constant;
  argument.value = device::loadElement(static_cast<const std::byte*>(constant->data), formatOf(constant->format));
}

void Call::pushConstantArray(const ConstImpl* constant, std::span<const unsigned> dimensions) {
  Argument& argument = arguments_.emplace_back(Role::ConstantArray);
  if (constant != nullptr) argument.array = *constant;
  argument.region.shape = unitShape;
  std::copy_n(dimensions.begin(), std::min<std::size_t>(dimensions.size(), maxRank), argument.region.shape.begin());
}

const Argument& Call::argumentAt(int index) const {
  if (index < 0 || index >= std::ssize(arguments_)) failMismatch();
  return arguments_[index];
}

const Argument& Call::streamFor(const FieldBinding& binding) const {
  const Argument& found = argumentAt(binding.argument);
  if (!found.isStream() || binding.field >= found.region.type().fields.size()) failMismatch();
  return found;
}

const ConstImpl& Call::arrayAt(int index) const {
  if (argumentAt(index).role != Role::ConstantArray) failMismatch();
  return argumentAt(index).array;
}

Argument* Call::find(Role role) {
  const auto found = std::ranges::find(arguments_, role, &Argument::role);
  return found != arguments_.end() ? &*found : nullptr;
}

void Call::tookSlowPath(const Argument& argument, std::string_view reason) const {
  if (profile::isOn()) profile::tookSlowPath(fmt::format("{} {}", nameOf(argument), reason));
}

std::string Call::nameOf(const Argument& argument) const {
  const std::size_t index = &argument - arguments_.data();
  const std::vector<std::string>& names = descriptor().argumentNames;
  if (index >= names.size()) return fmt::format("argument {}", index + 1);
  return fmt::format("argument {} ('{}')", index + 1, names[index]);
}

std::shared_ptr<Report> Call::reportOf(const std::exception& cause) const {
  return std::make_shared<Report>(brook::BR_ERROR_KERNEL, fmt::format("kernel '{}'", descriptor().kernelName()), cause);
}

void Call::report(const Argument& argument, const Failure& failure) const {
  argument.stream->fail(failure.code(), reportOf(failure));
}

void Call::note(std::string_view kind, std::string_view message) const {
  if (!descriptor().notesGiven->add(kind)) return;
  device::say(device::Message::Report, fmt::format("kernel '{}': note: {}\n", descriptor().kernelName(), message));
}

bool Call::readsOldContents(const Argument& output) const {
  const std::span<const brook::PassData> passes = descriptor().passes();
  return output.role == Role::Output && !passes.empty() &&
         std::ranges::count(passes.front().inputs, &output - arguments_.data(), &FieldBinding::argument) != 0;
}

Region Call::temporary(const Region& model, unsigned rank, const Extent& shape, Storage::Kind kind) {
  return temporaries_.emplace_back(model, rank, shape, kind).region;
}

void Call::substituteZero(Argument& argument) {
  argument.region = temporary(argument.region, argument.region.rank, unitShape, Storage::Kind::Zeros);
}

Region Call::copyOf(const Region& region) {
  // Work on scratch is never put off.
  const bool mayWait = region.device().info().gainsByBands(countOf(region.shape) * region.type().hostSize);
  const Region copied =
      temporary(region, region.rank, region.shape, mayWait ? Storage::Kind::Zeros : Storage::Kind::Scratch);
  copy(region, copied);
  return copied;
}

void Call::substituteCopy(Argument& argument, const Box& part, bool keepsShape) {
  if (keepsShape) {
    const Region original = argument.partIn(part);
    argument.region = temporary(original, original.rank, argument.region.shape);
    return copy(original, argument.partIn(part));
  }
  argument.beyond = difference(argument.wholeShape(), sum(part.offset, part.size));
  argument.region = copyOf(argument.partIn(part));
  argument.origin = part.offset;
}

}  // namespace brcc::runtime
