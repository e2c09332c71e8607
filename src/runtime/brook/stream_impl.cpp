#include "runtime/brook/stream_impl.h"

#include <algorithm>
#include <cstdio>
#include <utility>

using namespace brcc::runtime;

StreamImpl::~StreamImpl() {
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

void StreamImpl::allocate(BaseDevice& home, ElementType type, unsigned rank, const Extent& shape, bool isScratch) {
  device = &home;
  storage = std::make_unique<Storage>(home.device, std::move(type), rank, shape, isScratch);
  elements = storage->whole();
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
  if (parent) parent->impl()->fail(code, report);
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

void StreamImpl::passErrorsTo(StreamImpl& target, brook::BRerror code) {
  noteDamage();
  if (errors.hasError())
    for (const auto& report : errors.pending()) target.fail(code, report);
  if (parent) parent->impl()->passErrorsTo(target, code);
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
                             bool isScratch) {
  brook::StreamData stream(nullptr);
  stream.impl()->allocate(device, type, rank, shape, isScratch);
  return stream;
}

}  // namespace brcc::runtime
