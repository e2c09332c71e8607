#include "python/native/operand.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/brook/streams/stream_impl.h"

namespace brcc::python {
namespace {

/// In bytes. Beside the work on a longer array a new stream costs nothing, and one may hold a copy.
constexpr std::size_t longestKeptWrapper = 1 << 16;

template <class Number>
void store(Number number, std::span<std::byte> bytes) {
  std::memcpy(bytes.data(), &number, sizeof number);
}

bool storeReal(nb::handle value, unsigned size, std::span<std::byte> bytes) {
  const bool isReal = PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()) || PyArray_IsScalar(value.ptr(), Float);
  double real = 0;
  if (!isReal || !nb::try_cast(value, real)) return false;
  // The slower way refuses a number that is too large.
  if (size != sizeof(double) && std::isinf(static_cast<float>(real)) && !std::isinf(real)) return false;
  size == sizeof(double) ? store(real, bytes) : store(static_cast<float>(real), bytes);
  return true;
}

/// On a little-endian host, a narrower integer is the first bytes of a wider one.
bool storeInteger(nb::handle value, unsigned size, bool isSigned, std::span<std::byte> bytes) {
  std::int64_t integer = 0;
  if (!(PyLong_Check(value.ptr()) || PyArray_IsScalar(value.ptr(), Integer)) || !nb::try_cast(value, integer))
    return false;
  const std::int64_t excess = integer >> std::min(8 * size - isSigned, 63U);
  if (excess != 0 && !(isSigned && excess == -1)) return false;
  store(integer, bytes);
  return true;
}

}  // namespace

void Operand::accept(nb::handle value) {
  object_ = nb::borrow(value);
  const ElementType& type = *parameter_->type;
  if (role() == Role::Constant && acceptNumber(value)) return;
  array_ = Array::exactly(value, type, !signature::isHostData(role()));
  if (array_.is_valid() && (array_.isWritable() || !parameter_->isWritten())) return setShape(array_.shape());

  if (nb::isinstance<Stream>(value) && nb::inst_ready(value)) stream_ = nb::inst_ptr<Stream>(value);
  if (stream_ != nullptr && type.hasDtype(stream_->dtype()) && !signature::isHostData(role()))
    return setShape(stream_->shape());
  acceptArray(value);
  setShape(array_.shape());
}

/// A plain number needs no array.
bool Operand::acceptNumber(nb::handle value) {
  const ElementType& type = *parameter_->type;
  const signature::Numeric numeric = type.element().leaves[0].type;
  if (type.element().isStruct() || type.lanes() != 1 || numeric.encoding != signature::Encoding::Plain) return false;
  return isReal(numeric.scalar) ? storeReal(value, numeric.bytes(), number_)
                                : storeInteger(value, numeric.bytes(), isSigned(numeric.scalar), number_);
}

void Operand::acceptArray(nb::handle value) {
  const ElementType& type = *parameter_->type;
  if (!parameter_->isWritten()) {
    array_ = Array::convert(value, type.dtype(), parameter_->subject);
    return;
  }
  const nb::object view = writableViewOf(stream_ != nullptr ? stream_->toArray() : value, type, parameter_->subject);
  array_ = Array::exactly(view, type, true);
  if (!array_.is_valid()) array_ = Array::convert(view, type.dtype(), parameter_->subject);
  if (stream_ != nullptr) {
    target_ = object_;
  } else if (!array_.is(view)) {
    target_ = view;
  }
}

void Operand::setShape(const Shape& array) {
  const ElementType& type = *parameter_->type;
  const std::string& subject = parameter_->subject;
  const signature::Extents& extents = parameter_->extents;
  if (signature::isHostData(role())) {
    const Shape wanted = type.arrayShapeOf({extents.begin(), extents.end()});
    if (array != wanted) raiseValueError("{} has shape {}, but must have {}", subject, toText(array), toText(wanted));
    bytes_ = array_.bytes();
    return;
  }
  std::optional<Shape> elements = type.elementsIn(array);
  if (!elements) {
    raiseValueError("{} has shape {}, but the last axis of a {} has size {}", subject, toText(array),
                    type.element().name, type.lanes());
  }
  shape_ = std::move(*elements);
  if (!extents.empty() && extents.size() != shape_.size()) {
    raiseValueError("{} has shape {}, but '{}' needs {} axes", subject, shapeText(), parameter_->declaration(),
                    extents.size() + (type.lanes() != 1));
  }
  if (!fitsStream(shape_)) raiseValueError("{} has shape {}, which is too large for a stream", subject, shapeText());
}

void Operand::makeArray(const Shape& shape, bool isCleared, bool inFortranOrder) {
  const ElementType& type = *parameter_->type;
  const bool mayHavePadding = isRecord(type.element());
  array_ = isCleared || mayHavePadding
               ? Array::zeros(type, type.arrayShapeOf(shape))
               : Array::empty(type, type.arrayShapeOf(shape), inFortranOrder && type.lanes() == 1);
  object_ = nb::borrow(array_);
  shape_ = shape;
  keepsContents_ = false;
}

void Operand::makeStream(const Shape& shape, Device device) {
  if (shape.size() > maxRank)
    raiseValueError("{} would have {} axes, but a stream has at most {}", parameter_->subject, shape.size(), maxRank);
  object_ = nb::cast(Stream::zeros(parameter_->type, parameter_->type->arrayShapeOf(shape), device));
  stream_ = nb::inst_ptr<Stream>(object_);
  shape_ = shape;
}

void Operand::expandTo(const Shape& threads) {
  moveToHost();
  array_ = array_.broadcastTo(parameter_->type->arrayShapeOf(threads));
  shape_ = threads;
}

void Operand::moveToHost() {
  if (!array_.is_valid()) acceptArray(object_);
}

/// All of such an array is written back, since any element may have changed.
bool Operand::isCopiedScatter() const {
  if (role() != Role::Scatter || stream_ != nullptr || !array_.is_valid()) return false;
  return target_.is_valid() || !array_.isAligned();
}

void Operand::lookUp(Lease::Needs& needs) {
  if (isCopiedScatter()) needs.push_back({ownerOf(target_.is_valid() ? target_ : array_).ptr(), true});
  if (stream_ == nullptr) return;
  if (!array_.is_valid()) data_ = stream_->dataAs(parameter_->type, sizes_, false);
  needs.push_back(stream_->need(!data_));
}

void Operand::place(Device device, std::span<const Operand> all) {
  // Another thread may have written the array before this one had its lease.
  if (isCopiedScatter() && target_.is_valid()) array_[nb::ellipsis()] = target_;
  if (stream_ != nullptr && !array_.is_valid() && !data_) {
    const bool isInUse = std::ranges::any_of(all, [&](const Operand& other) {
      return (other.data_ || other.home_) && other.stream_ != nullptr && other.stream_->sharesElementsWith(*stream_);
    });
    data_ = stream_->dataAs(parameter_->type, sizes_, !isInUse);
    if (!data_) moveToHost();
  }
  if (data_ && data_->rank() != sizes_.rank) home_.swap(data_);
  if (array_.is_valid()) bytes_ = array_.bytes();
  if (data_) return;
  if (array_.is_valid() && !array_.isContiguous()) strides_ = array_.stridesOf(*parameter_->type);
  // A scatter may be updated by atomics, which need aligned words.
  const bool isUsable = !bytes_.empty() && (role() != Role::Scatter || array_.isAligned());
  route_ = isUsable && (keepsContents_ || device.info().wrapsHostMemory) ? Route::Wrapped : Route::Copied;
  std::optional<Wrapper>& last = parameter_->lastWrapper;
  if (route_ == Route::Wrapped && !strides_ && last && last->device == device && last->memory == bytes_.data() &&
      last->sizes == sizes_) {
    data_ = last->stream;
    last.reset();
  }
}

void Operand::separateFrom(const Operand& output) {
  if (!usesHostMemory() || !output.usesHostMemory() || !array_.overlaps(output.array_)) return;
  if (parameter_->isWritten())
    raiseValueError("{} shares memory with '{}', and both are written", parameter_->subject,
                    output.parameter_->name.c_str());
  const bool isInStep = role() == Role::Input && output.role() != Role::Scatter && output.route_ == Route::Wrapped &&
                        bytes_.data() == output.bytes_.data() && sizes_ == output.sizes_ &&
                        strides_ == output.strides_ && parameter_->type->isStoredAs(*output.parameter_->type);
  route_ = isInStep ? Route::Own : Route::Copied;
  twin_ = isInStep ? &output : nullptr;
}

brook::StreamData Operand::wrapArray(Device device) const {
  return device.wrap(*parameter_->type, sizes_, strides_ ? strides_->data() : nullptr, bytes_.data(),
                     parameter_->isWritten());
}

void Operand::send(Device device) {
  const ElementType& type = *parameter_->type;
  if (route_ == Route::Wrapped && !data_) data_ = wrapArray(device);
  if (route_ == Route::Copied) {
    data_ = device.allocate(type, sizes_);
    data_->impl()->takesPushesInOneRow = parameter_->isVout;
    if (home_) {
      data_->assign(*home_);
    } else if (strides_) {
      data_->assign(wrapArray(device));
    } else if (keepsContents_ && !bytes_.empty()) {
      data_->read(bytes_.data(), nullptr);
    }
  }
}

binding::Argument Operand::argument() const {
  if (!signature::isHostData(role())) return twin_ != nullptr ? *twin_->data_ : *data_;
  return array_.is_valid() ? binding::HostData(bytes_)
                           : binding::HostData(number_.data(), parameter_->type->element().bytes);
}

void Operand::receive(bool waits) const {
  if (!parameter_->isWritten()) return;
  if (home_) home_->assign(*data_);
  if (route_ == Route::Copied && !bytes_.empty()) data_->write(bytes_.data(), nullptr);
  if (waits) data_->finish();
}

void Operand::collectErrors(StreamErrors& errors) const {
  if (data_) errors.collect(*data_);
  if (stream_ != nullptr && data_) stream_->collectErrors(home_.value_or(*data_), errors);
}

void Operand::writeBack(Device device, std::span<const nb::slice> box) const {
  if (route_ == Route::Wrapped && !strides_ && bytes_.size() <= longestKeptWrapper)
    parameter_->lastWrapper.emplace(Wrapper{device, bytes_.data(), sizes_, *data_});
  if (!target_.is_valid()) return;
  nb::list slices;
  for (const nb::slice& slice : role() != Role::Scatter ? box : box.first(0)) slices.append(slice);
  slices.append(nb::ellipsis());
  const nb::tuple key(slices);
  target_[key] = array_[key];
}

void Operand::adoptPushed(Device device, bool asStream) {
  const Shape shape{data_ ? data_->dimension(0) : 0};
  const SharedType& type = parameter_->type;
  const Stream pushed = data_ ? Stream(type, type->arrayShapeOf(shape), *data_, device)
                              : Stream::zeros(type, type->arrayShapeOf(shape), device);
  object_ = asStream ? nb::cast(pushed) : pushed.toArray();
}

}  // namespace brcc::python
