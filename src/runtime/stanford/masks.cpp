#include "runtime/stanford/masks.h"

#include <utility>

#include <algorithm>
#include <vector>

#include "brook/stanford/Masks.h"
#include "core/system/per_thread.h"
#include "runtime/brook/services.h"
#include "runtime/stanford/elements.h"
#include "runtime/stanford/failures.h"

namespace brcc::stanford {
namespace {

using brook::stanford::Counted;
using brook::stanford::Handle;

struct Mask final : Counted {
  void clear() { marks = brook::stream::create<unsigned>(height, width); }

  int height = 0, width = 0;
  brook::stream marks;
  bool tests = false, sets = false;
};

struct Query final : Counted {
  std::size_t count = 0;
};

Handle& boundMask() { return system::ofThisThread<Handle>(); }
std::vector<Handle>& openQueries() { return system::ofThisThread<std::vector<Handle>>(); }

bool maskDoes(bool Mask::* job) { return boundMask().as<Mask>() != nullptr && boundMask().as<Mask>()->*job; }

/// A handle that was never created gets an object of its own.
template <class T>
T& stateOf(Handle& handle) {
  if (handle.as<T>() == nullptr) handle = Handle(new T);
  return *handle.as<T>();
}

}  // namespace

bool Coverage::isWanted() { return !openQueries().empty() || maskDoes(&Mask::tests) || maskDoes(&Mask::sets); }

Coverage::Coverage(const StreamImpl& output)
    : output_(output), marks_(maskDoes(&Mask::tests) ? maskUnderOutput() : zeros()), survivors_(zeros()) {}

brook::StreamData Coverage::zeros() const {
  const runtime::Region& region = output_.region();
  return runtime::makeStream(*output_.device, runtime::ElementType(brook::BR_FORMAT_UINT_1), region.rank, region.shape);
}

/// A sub-stream's positions count from its parent's corner here, as pixels did.
brook::StreamData Coverage::maskUnderOutput() const {
  const runtime::Region& region = output_.region();
  const Mask& mask = *boundMask().as<Mask>();
  const auto first = static_cast<std::uint32_t>(region.first), pitch = std::max<std::uint32_t>(region.strides[1], 1);
  const Extent start{first % pitch, first / pitch}, end = sum(start, region.shape);
  if (region.rank > 2 || std::cmp_greater(end[0], mask.width) || std::cmp_greater(end[1], mask.height))
    throw runtime::Failure(brook::BR_ERROR_INVALID_PARAMATER, "the mask has size {{{}, {}}}, but the output ends at {}",
                           mask.width, mask.height, runtime::toText(end, region.rank));
  return dataOf(mask.marks).domain(start.data(), end.data(), 0);
}

void Coverage::record() const {
  survivors_.impl()->errors.takeCode();  // The kernel's own outputs have it too.
  if (maskDoes(&Mask::sets)) runtime::addMarks(maskUnderOutput(), survivors_);
  const std::size_t count = openQueries().empty() ? 0 : runtime::countMarks(survivors_);
  for (const Handle& query : openQueries()) query.as<Query>()->count += count;
}

}  // namespace brcc::stanford

namespace brook {

using namespace brcc::stanford;

write_mask write_mask::create(int height, int width) {
  write_mask made;
  Mask& mask = stateOf<Mask>(made.handle_);
  mask.height = height;
  mask.width = width;
  mask.clear();
  return made;
}

void write_mask::bind() { boundMask() = Handle(&stateOf<Mask>(handle_)); }

void write_mask::unbind() {
  if (boundMask().as<Mask>() == handle_.as<Mask>()) boundMask() = Handle();
}

void write_mask::clear() { stateOf<Mask>(handle_).clear(); }
void write_mask::enableTest() { stateOf<Mask>(handle_).tests = true; }
void write_mask::disableTest() { stateOf<Mask>(handle_).tests = false; }
void write_mask::enableSet() { stateOf<Mask>(handle_).sets = true; }
void write_mask::disableSet() { stateOf<Mask>(handle_).sets = false; }

write_query write_query::create() {
  write_query made;
  stateOf<Query>(made.handle_);
  return made;
}

void write_query::begin() {
  end();
  stateOf<Query>(handle_).count = 0;
  openQueries().push_back(handle_);
}

void write_query::end() {
  std::erase_if(openQueries(), [this](const Handle& open) { return open.as<Query>() == handle_.as<Query>(); });
}

std::size_t write_query::count() { return stateOf<Query>(handle_).count; }

}  // namespace brook
