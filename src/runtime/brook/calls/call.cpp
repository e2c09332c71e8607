#include "runtime/brook/calls/call.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "runtime/brook/calls/kernel_log.h"
#include "runtime/brook/calls/map.h"
#include "runtime/brook/calls/vout.h"
#include "runtime/brook/calls/wrapped_arguments.h"
#include "runtime/brook/reductions/reduction.h"
#include "runtime/brook/reductions/scan.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/element.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

[[noreturn]] void failMismatch() { throw Failure(brook::BR_ERROR_KERNEL, "the arguments do not match the descriptor"); }

}  // namespace

Call::Call(const void* const* table, brook::KernelType type) : type(type), table_(table) {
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

const Argument& Call::argumentAt(int index) const {
  if (index < 0 || index >= std::ssize(arguments_)) failMismatch();
  return arguments_[index];
}

const Argument& Call::streamFor(const FieldBinding& binding) const {
  const Argument& found = argumentAt(binding.argument);
  if (!found.isStream() || binding.field >= found.region.storage->type().fields.size()) failMismatch();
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
  std::fputs(fmt::format("kernel '{}': note: {}\n", descriptor().kernelName(), message).c_str(), stderr);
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

bool Call::hasSeveralPasses() const {
  const std::span<const brook::PassData> passes = isDirect ? descriptor().direct->passes : descriptor().passes();
  return std::ranges::count(passes, isTallying, &brook::PassData::tallies) > 1;
}

bool Call::readsOldContents(const Argument& output) const {
  const std::span<const brook::PassData> passes = descriptor().passes();
  return output.role == Role::Output && !passes.empty() &&
         std::ranges::count(passes.front().inputs, &output - arguments_.data(), &FieldBinding::argument) != 0;
}

Region Call::temporary(const Region& model, unsigned rank, const Extent& shape) {
  temporaries_.push_back(std::make_unique<Storage>(model.storage->device(), model.storage->type(), rank, shape, true));
  return temporaries_.back()->whole();
}

void Call::substituteZero(Argument& argument) {
  const Storage& model = *argument.region.storage;
  temporaries_.push_back(std::make_unique<Storage>(model.device(), model.type(), model.rank(), unitShape));
  argument.region = temporaries_.back()->whole();
}

Region Call::copyOf(const Region& region) {
  const Region copied = temporary(region, region.rank(), region.shape);
  copy(region, copied);
  return copied;
}

void Call::substituteCopy(Argument& argument, const Domain& part) {
  argument.region = copyOf(argument.partIn(part));
  argument.origin = part.offset;
}

void Call::checkArguments() {
  for (Argument& argument : arguments_) {
    if (argument.isStream() ? argument.stream == nullptr : argument.array.data == nullptr)
      throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} is a null pointer", nameOf(argument));
    if (!argument.isStream()) continue;
    if (!argument.stream->exists())
      throw Failure(brook::BR_ERROR_KERNEL, "{} is a stream whose declaration failed or gave no size",
                    nameOf(argument));
    argument.region = argument.stream->elements;
  }
}

void Call::passOnErrors() {
  for (const Argument& source : arguments_) {
    // Nothing says whether a kernel reads its scatter, so it may.
    const bool mayBeRead = source.isRead() || source.role == Role::Scatter || readsOldContents(source);
    if (!mayBeRead || source.stream == nullptr) continue;
    for (const Argument& target : arguments_)
      if (target.isWritten() && target.stream != nullptr && &target != &source)
        source.stream->passErrorsTo(*target.stream, brook::BR_ERROR_KERNEL);
  }
}

void Call::run(const brook::ArgumentInfo* info) {
  passOnErrors();
  std::optional<profile::Call> profiled;
  if (profile::isOn()) profiled.emplace(descriptor().kernelName());
  try {
    checkArguments();
    std::optional<KernelLog> log;
    if (!descriptor().messages.empty()) log.emplace(*this);
    std::optional<WrappedArguments> wrapped;
    if (WrappedArguments::areNeededBy(*this)) wrapped.emplace(*this, info);
    if (type == brook::KERNEL_REDUCE) {
      scan ? runScan(*this) : runReduction(*this);
    } else {
      std::ranges::any_of(arguments_, &Argument::isVout) ? runWithVout(*this, info) : runMap(*this, info);
    }
    if (wrapped) wrapped->giveBack();
    if (log) log->report();
  } catch (const std::exception& cause) {
    const std::shared_ptr<Report> report = reportOf(cause);
    for (const Argument& argument : arguments_)
      if (argument.isWritten() && argument.stream != nullptr) argument.stream->fail(report->code(), report);
  }
}

void Call::runAs(const void* const* table) {
  const void* const* own = std::exchange(table_, table);
  run(nullptr);
  table_ = own;
}

}  // namespace brcc::runtime
