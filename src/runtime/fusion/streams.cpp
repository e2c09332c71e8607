#include "runtime/fusion/streams.h"

#include <unordered_set>

namespace brcc::fusion {
namespace {

std::exception_ptr damageTo(const Contents& contents, std::unordered_set<const Contents*>& seen) {
  if (contents.failure) return contents.failure;
  if (contents.isStored()) return contents.memory->damage();
  for (const Recipe::Input& input : contents.recipe->inputs) {
    if (!seen.insert(input.contents.get()).second) continue;
    if (std::exception_ptr damage = damageTo(*input.contents, seen)) return damage;
  }
  return nullptr;
}

}  // namespace

Context::Context(device::Device& device, Mode mode)
    : device(device), mode(mode), pool(device), window(device, pool, mode), gate([this] {
        return this->mode != Mode::Always && window.settle();
      }) {}

StreamBuffer::StreamBuffer(Context& context, std::size_t bytes) : context_(context), bytes_(bytes) {
  contents = std::make_shared<Contents>(context.pool, bytes);
  contents->stream = this;
  const Gate::Pass pass(context.gate);
  if (pass.isExclusive() && !context.pool.hasRoomFor(0)) context.window.runPending();
  contents->memory = context.pool.declare(bytes);
  plainMemory = contents->memory.get();
  isOnHost_ = contents->memory->hostData() != nullptr;
}

StreamBuffer::~StreamBuffer() {
  if (Gate::isThisThreadInside()) {
    device::keepForever(new (std::nothrow) std::shared_ptr(std::move(contents)));
    return;
  }
  const Gate::Pass pass(context_.gate);
  context_.window.forget(*this);
}

StreamBuffer* StreamBuffer::from(device::Buffer* buffer) {
  return buffer != nullptr && typeid(*buffer) == typeid(StreamBuffer) ? static_cast<StreamBuffer*>(buffer) : nullptr;
}

std::byte* StreamBuffer::hostData() {
  if (!isOnHost_) return nullptr;
  const Gate::Pass pass(context_.gate);
  return memoryOf(*this, Use::Change, context_, pass).hostData();
}

device::Ticket StreamBuffer::startDeferredWork() {
  if (plainMemory != nullptr) return 0;
  const Gate::Pass pass(context_.gate);
  if (contents->isPending() || contents->pendingReaders != 0) {
    if (const std::exception_ptr failure = context_.window.tryToRunPending()) contents->failure = failure;
  }
  return contents->ticket;
}

std::exception_ptr StreamBuffer::damage() {
  if (device::Buffer* memory = plainMemory) return memory->damage();
  const Gate::Pass pass(context_.gate);
  std::unordered_set<const Contents*> seen;
  return damageTo(*contents, seen);
}

/// Launches that were made before must still get the damage.
void StreamBuffer::forgetDamage() {
  const Gate::Pass pass(context_.gate);
  try {
    memoryOf(*this, Use::Change, context_, pass).forgetDamage();
    contents->failure = nullptr;
  } catch (const std::exception&) {
    contents->failure = std::current_exception();
    plainMemory = nullptr;
  }
}

device::Buffer& memoryOf(device::Buffer& buffer, Use use, Context& context, const Gate::Pass& pass) {
  StreamBuffer* stream = StreamBuffer::from(&buffer);
  if (stream == nullptr) return buffer;
  if (!pass.isExclusive()) return *stream->contents->memory;
  if (use == Use::Read) return context.window.toRead(*stream);
  return use == Use::Change ? context.window.toChange(*stream) : context.window.toOverwrite(*stream);
}

void throwIfFailed(device::Buffer* buffer) {
  const StreamBuffer* stream = StreamBuffer::from(buffer);
  if (stream != nullptr && stream->contents->failure) std::rethrow_exception(stream->contents->failure);
}

}  // namespace brcc::fusion
