#include "python/native/stream.h"

#include <algorithm>

#include "python/native/gil.h"

namespace brcc::python {
namespace {

brook::StreamData allocate(const ElementType& type, const Shape& shape, Device device) {
  const Shape elements = *type.elementsIn(shape);
  if (elements.size() > maxRank)
    raiseValueError("a stream has at most {} axes and a vector's, so it cannot have shape {}", maxRank, toText(shape));
  if (!fitsStream(elements)) raiseValueError("a stream of shape {} would have too many elements", toText(shape));
  brook::StreamData data = device.allocate(type, Sizes(elements, device.rankFor(elements)));
  StreamErrors errors;
  errors.collect(data);
  errors.report();
  return data;
}

}  // namespace

/// The end of a stream runs any call that was put off for it, which must not hold up Python's other threads.
Stream::Whole::~Whole() {
  constexpr npy_intp worthReleasing = 1 << 14;
  if (countOf(shape) < worthReleasing) return;
  const ReleasedGil released;
  data = brook::StreamData(nullptr);
}

Stream::Stream(SharedType type, Shape shape, brook::StreamData data, Device device)
    : whole_(std::make_shared<Whole>(std::move(type), std::move(shape), data, device)) {
  for (const npy_intp size : whole_->shape) spans_.push_back({0, size});
}

Stream Stream::zeros(SharedType type, const Shape& shape, Device device) {
  const brook::StreamData data = allocate(*type, shape, device);
  return {std::move(type), shape, data, device};
}

Stream Stream::copyOf(const Array& array, Device device) {
  Stream stream = zeros(ElementType::likeliestFor(array.dtype(), array.shape()), array.shape(), device);
  stream.writeBox(array);
  return stream;
}

Shape Stream::shape() const {
  Shape shape;
  for (const Span& span : spans_)
    if (span.isKept) shape.push_back(span.size);
  return shape;
}

Stream Stream::slice(nb::handle key) const {
  const nb::tuple indices = nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  const std::size_t ellipses =
      std::count_if(indices.begin(), indices.end(), [](nb::handle i) { return i.is(nb::ellipsis()); });
  const std::size_t rank = shape().size(), named = indices.size() - ellipses;
  if (ellipses > 1) raise(PyExc_IndexError, "an index can have only one ellipsis");
  if (named > rank) raise(PyExc_IndexError, fmt::format("{} indices are too many for {} axes", named, rank));

  Stream part = *this;
  llvm::SmallVector<Span*, maxRank + 1> axes;
  for (Span& span : part.spans_)
    if (span.isKept) axes.push_back(&span);
  std::size_t axis = 0;
  for (const nb::handle index : indices) {
    if (index.is(nb::ellipsis())) {
      axis += rank - named;
    } else {
      narrow(*axes[axis++], index);
    }
  }
  return part;
}

void Stream::narrow(Span& span, nb::handle index) {
  if (nb::isinstance<nb::slice>(index)) {
    const auto [start, stop, step, length] = nb::borrow<nb::slice>(index).compute(span.size);
    if (step != 1) raiseValueError("a slice of a stream cannot have the step {}", step);
    span = {span.start + start, static_cast<npy_intp>(length)};
    return;
  }
  if (PyIndex_Check(index.ptr()) == 0 || PyBool_Check(index.ptr()))
    raiseTypeError("a stream's index is an integer, a slice or an ellipsis, not {}", nb::inst_name(index).c_str());
  const npy_intp position = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (position < -span.size || position >= span.size)
    raise(PyExc_IndexError, fmt::format("the index {} is outside an axis of size {}", position, span.size));
  span = {span.start + position + (position < 0 ? span.size : 0), 1, false};
}

nb::object Stream::toArray() const { return Array::convert(ownPartOf(readBox()), nb::none(), "the stream"); }

void Stream::assign(nb::handle value) const {
  // A part of each vector is written by reading the whole vectors first.
  const Lease lease([&] { return Lease::Needs{need(splitsVectorsOf(*whole_->type))}; });
  const SharedType type = whole_->type;
  if (nb::isinstance<Stream>(value)) {
    const auto& source = nb::cast<const Stream&>(value);
    if (!splitsVectorsOf(*type) && source.shape() == shape() && type->hasDtype(source.dtype())) {
      const brook::StreamData target = boxData();
      if (const auto data = source.dataAs(type, Sizes(boxIn(*type), maxRank), false)) {
        transfer(target, [&] { target.assign(*data); });
        return;
      }
    }
  }
  const Array values = Array::convert(value, dtype(), "the value");
  if (broadcast(values.shape(), shape()) != shape())
    raiseValueError("the value has shape {}, which does not broadcast to {}", toText(values.shape()), toText(shape()));
  if (!splitsVectorsOf(*whole_->type))
    return writeBox(values.shape() == shape() ? values : values.broadcastTo(shape()));
  const Array box = readBox();
  ownPartOf(box)[nb::ellipsis()] = values;
  writeBox(box);
}

void Stream::finish() const {
  const brook::StreamData data = whole_->data;
  transfer(data, [&] { data.finish(); });
}

std::optional<brook::StreamData> Stream::dataAs(const SharedType& type, const Sizes& sizes, bool mayRetype) const {
  if (splitsVectorsOf(*type)) return std::nullopt;
  const Shape box = boxIn(*type);
  if (box.size() > maxRank || Sizes(box, maxRank).extents != sizes.extents) return std::nullopt;
  if (!whole_->type->isStoredAs(*type)) {
    if (!mayRetype) return std::nullopt;
    retype(type);
  }
  return boxData();
}

void Stream::collectErrors(const brook::StreamData& data, StreamErrors& errors) const {
  errors.collect(data);
  if (data.impl() != whole_->data.impl()) errors.collect(whole_->data);
}

bool Stream::splitsVectorsOf(const ElementType& type) const {
  const npy_intp lanes = type.lanes();
  return lanes != 1 && (spans_.back().size != lanes || whole_->shape.back() != lanes);
}

Shape Stream::boxIn(const ElementType& type) const {
  Shape box;
  for (const Span& span : spans_) box.push_back(span.size);
  if (type.lanes() != 1) box.pop_back();
  return box;
}

brook::StreamData Stream::boxData() const {
  const Shape box = boxIn(*whole_->type);
  if (std::equal(box.begin(), box.end(), whole_->shape.begin())) return whole_->data;
  std::array<unsigned, maxRank> start{}, end = Sizes(box, maxRank).extents;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    start[axis] = spans_[box.size() - 1 - axis].start;
    end[axis] += start[axis];
  }
  return whole_->data.domain(start.data(), end.data(), 0);
}

void Stream::transfer(const brook::StreamData& data, auto work) const {
  {
    const ReleasedGil released;
    work();
  }
  StreamErrors errors;
  collectErrors(data, errors);
  errors.report();
}

Array Stream::readBox() const {
  const SharedType type = whole_->type;
  const brook::StreamData data = boxData();
  const Shape shape = type->arrayShapeOf(boxIn(*type));
  // A transfer skips the padding of a struct.
  Array box = isRecord(type->element()) ? Array::zeros(*type, shape) : Array::empty(*type, shape);
  transfer(data, [&, target = box.bytes().data()] { data.write(target, nullptr); });
  return box;
}

void Stream::writeBox(const Array& elements) const {
  const brook::StreamData data = boxData();
  transfer(data, [&, source = elements.bytes().data()] { data.read(source, nullptr); });
}

nb::object Stream::ownPartOf(const Array& box) const {
  nb::list key;
  const Shape boxShape = box.shape();
  for (std::size_t axis = 0; axis < spans_.size(); ++axis) {
    const Span& span = spans_[axis];
    const npy_intp start = boxShape[axis] == span.size ? 0 : span.start;
    span.isKept ? key.append(nb::slice(start, start + span.size)) : key.append(start);
  }
  key.append(nb::ellipsis());
  return box[nb::tuple(key)];
}

void Stream::retype(const SharedType& type) const {
  const Stream old(whole_->type, whole_->shape, whole_->data, whole_->device);
  const Stream retyped = zeros(type, whole_->shape, whole_->device);
  retyped.writeBox(old.readBox());
  whole_->type = type;
  whole_->data = retyped.whole_->data;
}

}  // namespace brcc::python
