#include <algorithm>
#include <cstring>

#include "brook/StreamData.h"
#include "runtime/brook/streams/reservation.h"
#include "runtime/brook/streams/stream_impl.h"
#include "runtime/brook/streams/strided_copies.h"
#include "runtime/brook/streams/transfer.h"

using namespace brcc;
using namespace brcc::runtime;

namespace brook {
namespace {

Region subRegion(const Region& whole, const unsigned* start, const unsigned* end, unsigned given) {
  const unsigned rank = whole.rank;
  if (start == nullptr || end == nullptr) throw Failure(BR_ERROR_DOMAIN, "a corner is a null pointer");
  if (given != 0 && given < rank)
    throw Failure(BR_ERROR_DOMAIN, "a stream of rank {} needs as many coordinates, not {}", rank, given);
  Extent from{}, to = unitShape;
  std::memcpy(from.data(), start, rank * sizeof *start);
  std::memcpy(to.data(), end, rank * sizeof *end);
  for (unsigned i = 0; i < maxRank; ++i) {
    if (from[i] > to[i] || to[i] > whole.shape[i])
      throw Failure(BR_ERROR_DOMAIN, "from {} to {} is not inside the stream, whose size is {}", toText(from, rank),
                    toText(to, rank), whole.shapeText());
  }
  return whole.part(from, difference(to, from));
}

/// A stream that shares the elements of `parent` which `select` returns.
StreamData derive(const StreamData& parent, std::string_view operation, auto select) {
  StreamData child(new StreamImpl);
  StreamImpl& stream = *child.impl();
  stream.descendFrom(*parent.impl(), BR_ERROR_DOMAIN);
  stream.attempt(BR_ERROR_DOMAIN, operation, [&] { stream.elements = select(parent.impl()->region()); });
  return child;
}

/// Says whether the work left the stream undamaged.
bool finishWork(StreamImpl& stream) {
  const unsigned damageBefore = stream.damageNoted;
  stream.elements.storage->wait();
  stream.collectDamage();
  return stream.damageNoted == damageBefore;
}

bool isAsync(const char* flags) { return flags != nullptr && std::strstr(flags, "async") != nullptr; }

void finishUnlessAsync(StreamImpl& stream, const char* flags) {
  if (isAsync(flags)) {
    stream.elements.storage->hadAsyncCopy = true;
  } else {
    finishWork(stream);
  }
}

}  // namespace

StreamData::StreamData(unsigned rank, const unsigned* dimensions, const ElementType& element, const char* binding)
    : StreamData(new StreamImpl) {
  stream_->attempt(BR_ERROR_DECLARATION, "stream declaration", [&] {
    const Extent shape = shapeOf(rank, dimensions);
    if (binding != nullptr && *binding != '\0')
      throw Failure(BR_ERROR_NOT_SUPPORTED, "streams cannot be shared with '{}'", binding);
    stream_->allocate(currentDevice(), brcc::runtime::ElementType(element), rank, shape);
  });
}

StreamData::StreamData(const void* memory, bool isWritable, unsigned rank, const unsigned* dimensions,
                       const ElementType& element, const int* strides)
    : StreamData(new StreamImpl) {
  stream_->attempt(BR_ERROR_DECLARATION, "wrap", [&] {
    const Extent shape = shapeOf(rank, dimensions);
    Strides steps = stridesOf(shape);
    if (strides != nullptr) std::copy_n(strides, rank, steps.begin());
    stream_->wrap(currentDevice(), brcc::runtime::ElementType(element), rank, shape, steps, memory, isWritable);
  });
}

StreamData::StreamData(StreamImpl* stream) : stream_(stream != nullptr ? stream : new StreamImpl) { stream_->retain(); }

StreamData::StreamData(const StreamData& other) : StreamData(other.stream_) {}

StreamData& StreamData::operator=(const StreamData& other) {
  StreamData copy(other);
  std::swap(stream_, copy.stream_);
  return *this;
}

StreamData::~StreamData() { stream_->release(); }

void StreamData::read(const void* source, const char* flags) const {
  stream_->attempt(BR_ERROR_READ, "read", [&] {
    if (stream_->region().isEmpty()) return;
    if (source == nullptr) throw Failure(BR_ERROR_READ, "the source is a null pointer");
    const Reservation reservation(stream_->region());
    startUpload(source, stream_->region());
    finishUnlessAsync(*stream_, flags);
  });
}

void StreamData::write(void* target, const char* flags) const {
  stream_->attempt(BR_ERROR_WRITE, "write", [&] {
    if (stream_->region().isEmpty()) return;
    if (target == nullptr) throw Failure(BR_ERROR_WRITE, "the target is a null pointer");
    startDownload(stream_->region(), target, isAsync(flags));
    finishUnlessAsync(*stream_, flags);
  });
}

void StreamData::assign(const StreamData& source) const {
  source.stream_->passErrorsTo(*stream_, BR_ERROR_ASSIGN);
  stream_->attempt(BR_ERROR_ASSIGN, "assign", [&] {
    if (!source.stream_->exists()) throw Failure(BR_ERROR_ASSIGN, "the source's declaration failed");
    const Region &from = source.stream_->region(), &to = stream_->region();
    if (from.shape != to.shape)
      throw Failure(BR_ERROR_ASSIGN, "the source has size {}, but the target {}", from.shapeText(), to.shapeText());
    const Reservation reservation(to);
    copy(from, to);
  });
}

void StreamData::fill(const void* element) const {
  stream_->attempt(BR_ERROR_READ, "fill", [&] {
    const Region& region = stream_->region();
    const Reservation reservation(region);
    // On a CPU too, a kernel takes all the cores, and can be fused.
    if (region.storage->isOnDevice() && region.device().info().runsGeneralShaders() && !region.isEmpty())
      return fillByKernel(region, static_cast<const std::byte*>(element));
    brcc::runtime::fill(region, element);
  });
}

bool StreamData::matchesLength(size_t length, BRerror code) const {
  return stream_->attempt(code, code == BR_ERROR_READ ? "read" : "write", [&] {
    const std::size_t count = countOf(stream_->region().shape);
    if (length != count) throw Failure(code, "the stream has {} elements, but the container {}", count, length);
  });
}

StreamData StreamData::domain(const unsigned* start, const unsigned* end, unsigned given) const {
  return derive(*this, "domain", [&](const Region& whole) { return subRegion(whole, start, end, given); });
}

StreamData StreamData::execDomain(int threads) const {
  StreamData child = derive(*this, "execDomain", [&](const Region& whole) {
    if (whole.rank != 1) throw Failure(BR_ERROR_DOMAIN, "the stream's rank is {}, not 1", whole.rank);
    if (threads < 0) throw Failure(BR_ERROR_DOMAIN, "the number of threads is {}", threads);
    return threads != 0 ? whole : whole.part({}, {0, 1, 1, 1});
  });
  child.stream_->threads = threads;
  return child;
}

void StreamData::setProperty(const char* name, void*) const {
  stream_->attempt(BR_ERROR_NOT_SUPPORTED, "setProperty", [&] {
    throw Failure(BR_ERROR_NOT_SUPPORTED, "there is no property '{}'", name != nullptr ? name : "");
  });
}

unsigned StreamData::rank() const { return stream_->exists() ? stream_->elements.rank : 0; }

unsigned StreamData::dimension(unsigned axis) const { return axis < maxRank ? stream_->elements.shape[axis] : 1; }

size_t StreamData::pushedCount() const { return stream_->pushed.value_or(countOf(stream_->elements.shape)); }

Device* StreamData::getDevices(unsigned* count) const {
  if (count != nullptr) *count = stream_->device != nullptr ? 1 : 0;
  return stream_->device != nullptr ? &stream_->device->handle : nullptr;
}

bool StreamData::isSync() const {
  const Storage* storage = stream_->elements.storage;
  if (storage == nullptr) return true;
  const bool isFinished = storage->device().isFinished(storage->startWork());
  // That prints what its kernels have left in their logs.
  if (isFinished) storage->wait();
  return isFinished;
}

bool StreamData::finish() const { return stream_->exists() && finishWork(*stream_); }

BRerror StreamData::error() const {
  stream_->collectDamage();
  return stream_->errors.takeCode();
}

const char* StreamData::errorLog() const {
  stream_->collectDamage();
  return stream_->errors.takeText();
}

}  // namespace brook
