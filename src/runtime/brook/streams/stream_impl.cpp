#include "runtime/brook/streams/stream_impl.h"

#include <algorithm>
#include <cstdio>
#include <utility>

using namespace brcc;
using namespace brcc::runtime;

namespace {

/// Guards each `parent_` that another thread can reach.
brcc::device::ForkSafeMutex lineageMutex;

void requireRoom(const brcc::device::DeviceInfo& info, unsigned rank, const Extent& shape) {
  const bool fits = rank == 2 ? shape[0] <= info.maxWidth && shape[1] <= info.maxHeight
                              : countOf(shape) <= std::uint64_t{info.maxWidth} * info.maxHeight;
  if (info.hasRadeonLimits && !fits)
    throw Failure(brook::BR_ERROR_NOT_SUPPORTED, "the size {} is beyond the {} engine's limit of {} x {}",
                  toText(shape, rank), info.engine, info.maxWidth, info.maxHeight);
}

}  // namespace

StreamImpl::~StreamImpl() {
  // One by one, since a long chain of destructors would overflow the stack.
  dropUnseenAncestors();
  if (!storage || !storage->hadAsyncCopy || brcc::device::isExiting()) return;
  try {
    storage->wait();
    storage->collectDamage();
  } catch (const std::exception& cause) {
    std::fprintf(stderr, "brook: unchecked error: %s\n", cause.what());
  }
}

const Region& StreamImpl::region() const {
  if (!exists()) throw std::runtime_error("the stream's declaration failed or gave no size");
  return elements;
}

void StreamImpl::allocate(BaseDevice& home, ElementType type, unsigned rank, const Extent& shape, Storage::Kind kind) {
  requireRoom(home.device.info(), rank, shape);
  device = &home;
  storage = std::make_unique<Storage>(home.device, std::move(type), countOf(shape), kind);
  elements = Region::dense(*storage, rank, shape);
}

void StreamImpl::wrap(BaseDevice& home, ElementType type, unsigned rank, const Extent& shape, const Strides& strides,
                      const void* first, bool isWritable) {
  if (countOf(shape) == 0) return allocate(home, std::move(type), rank, shape);
  if (first == nullptr) throw Failure(brook::BR_ERROR_DECLARATION, "the memory is a null pointer");
  requireRoom(home.device.info(), rank, shape);
  const Span span(shape, strides);
  if (std::cmp_greater(span.length(), maxElements))
    throw Failure(brook::BR_ERROR_DECLARATION, "the strides reach over more than {} elements", maxElements);
  const std::span bytes(static_cast<std::byte*>(const_cast<void*>(first)) - span.before * type.hostSize,
                        span.length() * type.hostSize);
  device = &home;
  storage = std::make_unique<Storage>(home.device, std::move(type), WrappedMemory{bytes, isWritable});
  elements = {storage.get(), rank, shape, strides, span.before};
}

void StreamImpl::descendFrom(StreamImpl& parent, brook::BRerror code) {
  device = parent.device;
  parent.passErrorsTo(*this, code);
  parent_.emplace(&parent);
  damageNoted = parent.damageNoted.load();
  if (parent.storage) return;
  const std::scoped_lock lock(lineageMutex);
  parent.dropUnseenAncestors();
}

std::optional<brook::StreamData> StreamImpl::parent() const {
  const std::scoped_lock lock(lineageMutex);
  return parent_;
}

void StreamImpl::dropUnseenAncestors() {
  while (parent_ && parent_->impl()->references_ == 1 && parent_->impl()->parent_)
    parent_ = std::exchange(parent_->impl()->parent_, std::nullopt);
}

void StreamImpl::takeElementsOf(StreamImpl& other) {
  device = other.device;
  storage = std::move(other.storage);
  elements = std::exchange(other.elements, {});
}

void StreamImpl::throwError() {
  collectDamage();
  if (const Reports pending = errors.pending(); !pending.empty())
    throw Failure(brook::BR_ERROR_KERNEL, "{}", pending.front()->take());
}

void StreamImpl::fail(brook::BRerror code, const std::shared_ptr<Report>& report) {
  errors.add(code, report);
  if (exists()) elements.storage->hadError = true;
  for (auto ancestor = parent(); ancestor; ancestor = ancestor->impl()->parent()) {
    StreamImpl& stream = *ancestor->impl();
    stream.errors.add(code, report);
    if (stream.storage) stream.storage->hadError = true;
  }
}

void StreamImpl::noteDamage() {
  if (!exists()) return;
  const unsigned count = elements.storage->damageCount();
  if (count == damageNoted) return;
  errors.add(brook::BR_ERROR_KERNEL, elements.storage->damage());
  damageNoted = count;
}

void StreamImpl::collectDamage() {
  if (exists()) elements.storage->collectDamage();
  noteDamage();
}

bool StreamImpl::mayHaveErrors() {
  noteDamage();
  return errors.hasError() || mayInheritErrors();
}

void StreamImpl::passErrorsTo(StreamImpl& target, brook::BRerror code) {
  const auto passOwn = [&](StreamImpl& source) {
    source.noteDamage();
    if (source.errors.hasError())
      for (const auto& report : source.errors.pending()) target.fail(code, report);
  };
  passOwn(*this);
  if (!mayInheritErrors()) return;
  for (auto ancestor = parent(); ancestor; ancestor = ancestor->impl()->parent()) passOwn(*ancestor->impl());
}

namespace brcc::runtime {

Extent shapeOf(unsigned rank, const unsigned* dimensions) {
  if (rank < 1 || rank > maxRank)
    throw Failure(brook::BR_ERROR_DECLARATION, "the rank is {}, not 1 to {}", rank, maxRank);
  if (dimensions == nullptr) throw Failure(brook::BR_ERROR_DECLARATION, "the dimensions are a null pointer");
  Extent shape = unitShape;
  std::copy_n(dimensions, rank, shape.begin());
  if (!isCountable(shape))
    throw Failure(brook::BR_ERROR_DECLARATION, "the size {} has more than {} elements", toText(shape, rank),
                  maxElements);
  return shape;
}

brook::StreamData makeStream(BaseDevice& device, const ElementType& type, unsigned rank, const Extent& shape,
                             Storage::Kind kind) {
  brook::StreamData stream(nullptr);
  stream.impl()->allocate(device, type, rank, shape, kind);
  return stream;
}

}  // namespace brcc::runtime
