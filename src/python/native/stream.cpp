#include "python/native/stream.h"

#include <algorithm>

#include "python/native/gil.h"
#include "python/native/placement.h"
#include "python/native/running.h"
#include "runtime/brook/streams/stream_impl.h"

namespace brcc::python {
namespace {

void raiseErrorOf(const brook::StreamData& data) {
  StreamErrors errors;
  errors.collect(data);
  errors.report();
}

Sizes sizesOf(const Shape& elements, Device device) { return {elements, device.rankFor(elements)}; }

brook::StreamData allocate(const ElementType& type, const Shape& shape, Device device) {
  const Shape elements = *type.elementsIn(shape);
  if (elements.size() > maxRank)
    raiseValueError("a stream has at most {} axes and a vector's, so it cannot have shape {}", maxRank, toText(shape));
  if (!fitsStream(elements)) raiseValueError("a stream of shape {} would have too many elements", toText(shape));
  brook::StreamData data = device.allocate(type, sizesOf(elements, device));
  raiseErrorOf(data);
  return data;
}

SharedType scalarsOf(nb::handle dtype) { return ElementType::likeliestFor(dtype, {}); }
SharedType bytesType() { return std::make_shared<ElementType>(signature::Element::of({signature::Scalar::UChar})); }

}  // namespace

/// The end of a stream runs any call that was put off for it, which must not hold up Python's other threads.
Stream::Whole::~Whole() {
  constexpr npy_intp worthReleasing = 1 << 14;
  if (countOf(shape) < worthReleasing) return;
  const ReleasedGil released;
  data = brook::StreamData(nullptr);
}

Stream::Stream(SharedType type, const Shape& shape, const brook::StreamData& data, Device device)
    : whole_(std::make_shared<Whole>(std::move(type), shape, data, device)),
      layout_(shape, whole_->type->dtype()),
      isWhole_(true) {}

const Stream* Stream::from(nb::handle object) {
  // nanobind would look the type up each time.
  static auto* const type = reinterpret_cast<PyTypeObject*>(nb::type<Stream>().ptr());
  return object.is_valid() && PyObject_TypeCheck(object.ptr(), type) && nb::inst_ready(object)
             ? nb::inst_ptr<Stream>(object)
             : nullptr;
}

Stream Stream::zeros(SharedType type, const Shape& shape, Device device) {
  const brook::StreamData data = allocate(*type, shape, device);
  return {std::move(type), shape, data, device};
}

Stream Stream::zeros(nb::handle dtype, const Shape& shape, Device device) {
  const Layout wanted(shape, dtype), real = wanted.asReal();
  if (wanted.isComplex() && wanted.itemBytes() != 2 * real.itemBytes())
    raiseTypeError("a stream cannot hold {}", nb::str(dtype).c_str());
  const Stream stream = zeros(ElementType::likeliestFor(real.dtype, real.shape), real.shape, device);
  return wanted.isComplex() ? stream.with(wanted) : stream;
}

Stream Stream::borrowing(std::span<std::byte> memory, Device device) {
  const Stream stream(bytesType(), {static_cast<npy_intp>(memory.size())},
                      embedding::wrapDeviceMemory(device.base(), memory), device);
  raiseErrorOf(stream.whole_->data);
  stream.whole_->address = memory.data();
  return stream.whole();
}

Stream Stream::with(Layout layout) const {
  if (layout.shape.size() > maxRank + 1)
    raiseValueError("a stream has at most {} axes and a vector's, so it cannot have shape {}", maxRank,
                    toText(layout.shape));
  return {whole_, std::move(layout)};
}

std::optional<brook::StreamData> Stream::dataAs(const SharedType& type, const Sizes& sizes, bool mayRearrange) const {
  const Whole& whole = *whole_;
  if (isWhole_ && whole.address == nullptr && whole.type->isStoredAs(*type) && whole.data.rank() == sizes.rank &&
      whole.data.impl()->elements.shape == sizes.extents)
    return whole.data;
  if (const auto placement = placementOf(layout_.asReal(), *whole.type, *type, sizes))
    return binding::viewOf(whole.data, type->element(), *placement);
  const bool isOtherStruct =
      isRecord(type->element()) && type->hasDtype(whole.type->dtype()) && !type->isStoredAs(*whole.type);
  if (!mayRearrange || !(isOtherStruct || whole.type->element().wideVector)) return std::nullopt;
  rearrangeFor(isOtherStruct ? type : scalarsOf(whole.type->dtype()));
  return dataAs(type, sizes, false);
}

llvm::SmallVector<SharedType, 3> Stream::plausibleTypes() const {
  const Layout real = layout_.asReal();
  llvm::SmallVector<SharedType, 3> types;
  if (whole_->type->hasDtype(real.dtype)) types.push_back(whole_->type);
  types.append({ElementType::likeliestFor(real.dtype, real.shape), scalarsOf(real.dtype)});
  return types;
}

std::optional<brook::StreamData> Stream::locate(const SharedType& type) const {
  const std::optional<Shape> elements = type->elementsIn(layout_.asReal().shape);
  return elements && fitsStream(*elements) ? dataAs(type, sizesOf(*elements, device()), false) : std::nullopt;
}

std::optional<Stream::Located> Stream::locate() const {
  // The others take long to make.
  if (const auto data = whole_->type->hasDtype(layout_.asReal().dtype) ? locate(whole_->type) : std::nullopt)
    return Located{whole_->type, *data};
  for (const SharedType& type : plausibleTypes())
    if (const auto data = locate(type)) return Located{type, *data};
  return std::nullopt;
}

void Stream::transfer(const brook::StreamData& data, auto work) const {
  runWithoutGil([&] {
    waitForOtherLibraries();
    work();
    if (whole_->address != nullptr) data.finish();
  });
  StreamErrors errors;
  collectErrors(data, errors);
  errors.report();
}

void Stream::collectErrors(const brook::StreamData& data, StreamErrors& errors) const {
  errors.collect(data);
  if (data.impl() != whole_->data.impl()) errors.collect(whole_->data);
}

nb::object Stream::partOf(nb::handle all, void* bytes) const { return Array::over(layout_, bytes, all); }

nb::object Stream::toArray() const {
  const std::optional<Located> located = locate();
  if (!located) {
    const Array all = Array::convert(whole().toArray(), nb::none(), "the stream");
    return partOf(all, all.bytes().data()).attr("copy")();
  }
  // A transfer skips the padding of a struct.
  const Array array =
      isRecord(located->type->element()) ? Array::zeros(dtype(), shape()) : Array::empty(dtype(), shape());
  transfer(located->data, [&, target = array.bytes().data()] { located->data.write(target, nullptr); });
  return nb::borrow(array);
}

void Stream::assign(nb::handle value) const {
  if (nb::isinstance<Stream>(value)) return assign(nb::cast<const Stream&>(value));
  Array values = Array::convert(value, dtype(), "the value");
  if (broadcast(values.shape(), shape()) != shape())
    raiseValueError("the value has shape {}, which does not broadcast to {}", toText(values.shape()), toText(shape()));
  constexpr npy_intp worthRepeatingOnDevice = 1 << 12;
  const npy_intp given = countOf(values.shape()), all = countOf(whole().shape());
  // A copy on the device can be put off with the calls of a loop, where one from the host would wait for them.
  const bool mayWait =
      given <= worthRepeatingOnDevice && given < all && device().info().gainsByBands(all * layout_.itemBytes());
  if (values.shape().size() <= maxRank &&
      (mayWait || countOf(shape()) >= std::max(worthRepeatingOnDevice, 2 * given))) {
    const Stream few = zeros(dtype(), values.shape(), device());
    few.assign(values);
    if (assignOnDevice(few)) return;
  }
  std::optional<Located> located;
  // What cannot be located is written by reading all of the stream first.
  const Lease lease([&] { return Lease::Needs{need(!(located = locate()))}; });
  if (!located) {
    const Array all = Array::convert(whole().toArray(), nb::none(), "the stream");
    partOf(all, all.bytes().data())[nb::ellipsis()] = values;
    return whole().assign(all);
  }
  if (values.shape() != shape()) values = values.broadcastTo(shape());
  transfer(located->data, [&, source = values.bytes().data()] { located->data.read(source, nullptr); });
}

void Stream::assign(const Stream& source) const {
  const bool matches = broadcast(source.shape(), shape()) == shape() && areSameDtype(source.dtype(), dtype());
  if (!matches || source.device() != device() || !assignOnDevice(source)) assign(source.toArray());
}

bool Stream::assignOnDevice(const Stream& source) const {
  const Lease lease([&] { return Lease::Needs{need(false)}; });
  const Stream repeated = source.with(source.layout_.broadcastTo(shape()));
  for (const SharedType& type : plausibleTypes()) {
    const std::optional<brook::StreamData> from = repeated.locate(type), to = locate(type);
    if (!from || !to) continue;
    transfer(*to, [&] {
      source.waitForOtherLibraries();
      to->assign(*from);
      if (source.sharedAddress() != nullptr) to->finish();
    });
    return true;
  }
  return false;
}

Stream Stream::copy() const {
  // A struct keeps the fields that a kernel gave it.
  const bool keepsType = isRecord(whole_->type->element()) && whole_->type->hasDtype(dtype());
  const Stream copy = keepsType ? zeros(whole_->type, shape(), device()) : zeros(dtype(), shape(), device());
  copy.assign(*this);
  return copy;
}

void Stream::finish() const {
  const brook::StreamData data = whole_->data;
  transfer(data, [&] { data.finish(); });
}

void Stream::rearrangeFor(const SharedType& type) const {
  const Stream rearranged = zeros(type, whole_->shape, device());
  rearranged.assign(whole());
  whole_->type = type;
  whole_->data = rearranged.whole_->data;
}

bool Stream::share() const {
  const Lease lease([&] { return Lease::Needs{need(true)}; });
  const device::DeviceInfo& info = device().info();
  if (isRecord(whole_->type->element()) || !(info.wrapsHostMemory || info.cudaDevice)) return false;
  if (whole_->address == nullptr) {
    const Layout all = whole().layout_;
    const npy_intp bytes = countOf(all.shape) * all.itemBytes();
    const Stream shared(bytesType(), {bytes}, embedding::allocateShared(device().base(), bytes), device());
    raiseErrorOf(shared.whole_->data);
    shared.whole_->address = embedding::addressOf(shared.whole_->data);
    shared.with(all).assign(whole());
    whole_->type = shared.whole_->type;
    whole_->shape = shared.whole_->shape;
    whole_->data = shared.whole_->data;
    whole_->address = shared.whole_->address;
    whole_->isExported = true;
  }
  finish();
  return true;
}

nb::object Stream::sharedArray() const { return partOf(nb::cast(*this), whole_->address); }

void Stream::waitForOtherLibraries() const {
  if (whole_->isExported) device().base().device.waitForOtherLibraries();
}

}  // namespace brcc::python
