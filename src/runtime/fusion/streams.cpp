#include "runtime/fusion/streams.h"

#include <utility>

namespace brcc::fusion {
namespace {

/// Each call of a kernel asks this, so recipes that the search has seen are marked, and not kept in a set.
std::exception_ptr damageTo(Contents& contents, std::uint64_t search) {
  if (contents.failure) return contents.failure;
  if (contents.isStored()) return contents.memory->damage();
  if (std::exchange(contents.recipe->lastSearch, search) == search) return nullptr;
  for (const Recipe::Input& input : contents.recipe->inputs)
    if (std::exception_ptr damage = damageTo(*input.contents, search)) return damage;
  return nullptr;
}

}  // namespace

StreamBuffer::StreamBuffer(Context& context, std::size_t bytes) : context_(context), bytes_(bytes) {
  if (!context.pool.hasRoomFor(0)) {
    if (Gate::Pass pass(context.gate); pass.tryLock()) pass.lock().runPending();
  }
  stream_->contents = std::make_shared<Contents>(context.pool, bytes);
  Contents& contents = *stream_->contents;
  contents.stream = stream_.get();
  contents.memory = context.pool.declare(bytes);
  stream_->plainMemory = contents.memory.get();
  isOnHost_ = !context.device.info().hasCommandQueue;
}

StreamBuffer::~StreamBuffer() { context_.gate.destroy(std::move(stream_)); }

Stream* StreamBuffer::from(device::Buffer* buffer) {
  // Only this module makes them, so the names of the types need not be compared.
  if (buffer == nullptr || &typeid(*buffer) != &typeid(StreamBuffer)) return nullptr;
  return static_cast<StreamBuffer*>(buffer)->stream_.get();
}

std::byte* StreamBuffer::hostData() {
  if (!isOnHost_) return nullptr;
  Gate::Pass pass(context_.gate);
  return memoryOf(*this, Use::Change, pass).hostData();
}

/// Its contents have stayed since `hostData`, so this needs no pass.
void StreamBuffer::endHostAccess() {
  if (isOnHost_) stream_->contents->memory->endHostAccess();
}

device::Ticket StreamBuffer::startDeferredWork() try {
  if (stream_->plainMemory != nullptr) return 0;
  Gate::Pass pass(context_.gate);
  Window& window = pass.lock();
  Contents& contents = *stream_->contents;
  if (contents.isPending() || contents.pendingReaders != 0) {
    if (const std::exception_ptr failure = window.tryToRunPending()) contents.failure = failure;
  }
  return contents.ticket;
} catch (const device::Error&) {
  return 0;  // `damage` gives the same error.
}

std::exception_ptr StreamBuffer::damage() try {
  Gate::Pass pass(context_.gate);
  if (device::Buffer* memory = stream_->plainMemory) return memory->damage();
  pass.lock();
  return damageTo(*stream_->contents, ++context_.searches);
} catch (const device::Error&) {
  return std::current_exception();
}

/// Launches that were made before must still get the damage.
void StreamBuffer::forgetDamage() try {
  Gate::Pass pass(context_.gate);
  if (device::Buffer* memory = stream_->plainMemory) return memory->forgetDamage();
  Window& window = pass.lock();
  try {
    window.toChange(*stream_).forgetDamage();
    if (stream_->contents->failure) stream_->contents->failure = nullptr;
  } catch (const std::exception&) {
    stream_->contents->failure = std::current_exception();
  }
} catch (const device::Error&) {
  return;  // The stream stays out of reach, and so damaged.
}

device::Buffer& memoryOf(device::Buffer& buffer, Use use, Gate::Pass& pass) {
  Stream* stream = StreamBuffer::from(&buffer);
  if (stream == nullptr) return buffer;
  if (device::Buffer* memory = stream->plainMemory) return *memory;
  Window& window = pass.lock();
  if (use == Use::Read) return window.toRead(*stream);
  return use == Use::Overwrite && pass.claim(*stream) ? window.toOverwrite(*stream) : window.toChange(*stream);
}

void throwIfFailed(device::Buffer* buffer) {
  const Stream* stream = StreamBuffer::from(buffer);
  if (stream != nullptr && stream->contents->failure) std::rethrow_exception(stream->contents->failure);
}

}  // namespace brcc::fusion
