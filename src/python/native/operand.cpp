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

bool storeInteger(nb::handle value, unsigned size, bool isSigned, std::span<std::byte> bytes) {
  std::int64_t integer = 0;
  if (!(PyLong_Check(value.ptr()) || PyArray_IsScalar(value.ptr(), Integer)) || !nb::try_cast(value, integer))
    return false;
  const std::int64_t excess = integer >> std::min(8 * size - isSigned, 63U);
  if (excess != 0 && !(isSigned && excess == -1)) return false;
  // On a little-endian host, a narrower integer is the first bytes of a wider one.
  std::memcpy(bytes.data(), &integer, size);
  return true;
}

}  // namespace

void Operand::accept(nb::handle value, nb::handle borrowed) {
  object_ = nb::borrow(value);
  if (role() == Role::Constant && acceptNumbers(value)) return;
  use(borrowed.is_valid() ? borrowed : value);
}

void Operand::use(nb::handle value) {
  const ElementType& type = *parameter_->type;
  value_ = nb::borrow(value);
  stream_ = nullptr;
  target_.reset();
  array_ = Array::exactly(value_, type, !signature::isHostData(role()));
  if (array_.is_valid() && (array_.isWritable() || !parameter_->isWritten())) return setShape(array_.shape());

  const Stream* stream = Stream::from(value_);
  if (stream != nullptr) device_ = stream->device();
  // As an array, it is seen to overlap those that were made of it.
  if (stream != nullptr && stream->sharedAddress() != nullptr && device_->info().wrapsHostMemory)
    return use(stream->sharedArray());
  if (type.mayBeComplex()) {
    const nb::object pairs = stream == nullptr              ? pairsIn(value_)
                             : stream->layout().isComplex() ? nb::cast(stream->with(stream->layout().asReal()))
                                                            : nb::object();
    isComplex_ |= pairs.is_valid();
    if (pairs.is_valid()) return use(pairs);
  }
  stream_ = stream;
  if (stream_ != nullptr && type.hasDtype(stream_->dtype()) && !signature::isHostData(role()))
    return setShape(stream_->shape());
  acceptArray(value_);
  setShape(array_.shape());
}

nb::object Operand::view() const {
  return target_.is_valid() ? target_ : array_.is_valid() ? nb::borrow(array_) : value_;
}

/// A plain number, or a vector's tuple of them, needs no array.
bool Operand::acceptNumbers(nb::handle value) {
  const ElementType& type = *parameter_->type;
  const signature::Numeric numeric = type.element().leaves[0].type;
  if (isRecord(type.element()) || numeric.encoding != signature::Encoding::Plain) return false;
  const unsigned size = numeric.componentBytes();
  const auto storeAt = [&](unsigned lane, nb::handle number) {
    const std::span<std::byte> bytes = std::span(numbers_).subspan(std::size_t{lane} * size);
    return isReal(numeric.scalar) ? storeReal(number, size, bytes)
                                  : storeInteger(number, size, isSigned(numeric.scalar), bytes);
  };
  if (numeric.scalar == signature::Scalar::Bool && PyIndex_Check(value.ptr()) != 0 && !PyArray_Check(value.ptr()))
    value = nb::bool_(value).is(Py_True) ? Py_True : Py_False;
  if (type.lanes() == 1) return storeAt(0, value);
  if (!(PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) || nb::len(value) != type.lanes()) return false;
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    if (!storeAt(lane, value[lane])) return false;
  return true;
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
    target_ = value_;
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
               ? Array::zeros(type.dtype(), type.arrayShapeOf(shape))
               : Array::empty(type.dtype(), type.arrayShapeOf(shape), inFortranOrder && type.lanes() == 1);
  object_ = nb::borrow(array_);
  shape_ = shape;
  keepsContents_ = false;
}

void Operand::makeStream(const Shape& shape, Device device) {
  if (shape.size() > maxRank)
    raiseValueError("{} would have {} axes, but a stream has at most {}", parameter_->subject, shape.size(), maxRank);
  value_ = object_ = nb::cast(Stream::zeros(parameter_->type, parameter_->type->arrayShapeOf(shape), device));
  stream_ = nb::inst_ptr<Stream>(object_);
  device_ = device;
  shape_ = shape;
}

void Operand::showAsComplex() {
  object_ = stream_ != nullptr ? nb::cast(stream_->with(stream_->layout().asComplex()))
                               : Array::over(array_.layout().asComplex(), array_.bytes().data(), array_);
}

void Operand::expandTo(const Shape& threads) {
  moveToHost();
  array_ = array_.broadcastTo(parameter_->type->arrayShapeOf(threads));
  shape_ = threads;
}

void Operand::moveToHost() {
  if (!array_.is_valid()) acceptArray(value_);
}

void Operand::moveToCopy() {
  copy_ = nb::cast(stream_->copy());
  data_ = nb::inst_ptr<Stream>(copy_)->dataAs(parameter_->type, sizes_, true);
  if (!data_) return moveToHost();
  if (parameter_->isWritten()) target_ = value_;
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
      return other.data_ && other.stream_ != nullptr && other.stream_->sharesElementsWith(*stream_);
    });
    data_ = stream_->dataAs(parameter_->type, sizes_, !isInUse);
    if (!data_) moveToCopy();
  }
  if (array_.is_valid()) bytes_ = array_.bytes();
  if (data_) return;
  if (array_.is_valid() && !array_.isContiguous()) strides_ = array_.stridesOf(*parameter_->type);
  // A scatter may be updated by atomics, which need aligned words.
  const bool isUsable = !bytes_.empty() && (role() != Role::Scatter || array_.isAligned());
  // A reduction has a quick way to hand a few results to the host.
  const bool isWrapped =
      keepsContents_ || strides_ || device.info().wrapsHostMemory || signature::isReductionResult(role());
  route_ = isUsable && isWrapped ? Route::Wrapped : Route::Copied;
  std::optional<Wrapper>& last = parameter_->lastWrapper;
  if (route_ == Route::Wrapped && !strides_ && last && last->device == device && last->memory == bytes_.data() &&
      last->sizes == sizes_) {
    data_ = last->stream;
    last.reset();
  }
}

void Operand::separateFrom(const Operand& output) {
  if (!usesHostMemory() || !output.usesHostMemory()) return;
  const auto destinationOf = [](const Operand& operand) {
    const Array copiedTo = Array::asGiven(operand.target_);
    return copiedTo.is_valid() ? copiedTo : operand.array_;
  };
  if (parameter_->isWritten() && destinationOf(*this).overlaps(destinationOf(output)))
    raiseValueError("{} shares memory with '{}', and both are written", parameter_->subject,
                    output.parameter_->name.c_str());
  if (parameter_->isWritten() || !array_.overlaps(output.array_)) return;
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
  if (stream_ != nullptr) stream_->waitForOtherLibraries();
  if (route_ == Route::Wrapped && !data_) data_ = wrapArray(device);
  if (route_ == Route::Copied) {
    data_ = device.allocate(type, sizes_);
    data_->impl()->takesPushesInOneRow = parameter_->isVout;
    if (strides_) {
      data_->assign(wrapArray(device));
    } else if (keepsContents_ && !bytes_.empty()) {
      data_->read(bytes_.data(), nullptr);
    }
  }
}

binding::Argument Operand::argument() const {
  if (!signature::isHostData(role())) return twin_ != nullptr ? *twin_->data_ : *data_;
  return array_.is_valid() ? binding::HostData(bytes_)
                           : binding::HostData(numbers_.data(), parameter_->type->element().bytes);
}

void Operand::receive(bool waits) const {
  if (!parameter_->isWritten()) return;
  if (route_ == Route::Copied && !bytes_.empty()) data_->write(bytes_.data(), nullptr);
  if (waits) data_->finish();
}

void Operand::collectErrors(StreamErrors& errors) const {
  if (data_) stream_ != nullptr ? stream_->collectErrors(*data_, errors) : errors.collect(*data_);
}

void Operand::writeBack(Device device, std::span<const nb::slice> box) const {
  if (route_ == Route::Wrapped && !strides_ && bytes_.size() <= longestKeptWrapper)
    parameter_->lastWrapper.emplace(Wrapper{device, bytes_.data(), sizes_, *data_});
  if (!target_.is_valid()) return;
  nb::list slices;
  for (const nb::slice& slice : role() != Role::Scatter ? box : box.first(0)) slices.append(slice);
  slices.append(nb::ellipsis());
  const nb::tuple key(slices);
  target_[key] = (array_.is_valid() ? array_ : copy_)[key];
}

void Operand::adoptPushed(Device device, bool asStream) {
  const Shape shape{data_ ? data_->dimension(0) : 0};
  const SharedType& type = parameter_->type;
  const Stream pushed = data_ ? Stream(type, type->arrayShapeOf(shape), *data_, device)
                              : Stream::zeros(type, type->arrayShapeOf(shape), device);
  object_ = asStream ? nb::cast(pushed) : pushed.toArray();
  stream_ = asStream ? nb::inst_ptr<Stream>(object_) : nullptr;
  array_ = asStream ? Array() : Array::asGiven(object_);
}

}  // namespace brcc::python
