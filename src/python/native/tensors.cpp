#include "python/native/tensors.h"

#include <nanobind/ndarray.h>

#include <algorithm>

namespace brcc::python {
namespace {

using Code = nb::dlpack::dtype_code;
constexpr std::array<std::pair<Code, char>, 4> kinds{
    {{Code::Int, 'i'}, {Code::UInt, 'u'}, {Code::Float, 'f'}, {Code::Complex, 'c'}}};

/// Its layout counts from address 0.
struct Tensor {
  std::size_t number;
  Layout layout;
  Device device;
};

nb::object helper(const char* name) { return nb::module_::import_("brook._dlpack").attr(name); }

bool isSurelyOnHost(nb::handle object) {
  PyObject* value = object.ptr();
  return value == nullptr || Stream::from(object) != nullptr || PyArray_Check(value) || PyFloat_Check(value) ||
         PyLong_Check(value) || PyTuple_Check(value) || PyArray_IsScalar(value, Generic);
}

Layout layoutOf(const nb::ndarray<nb::ro>& array) {
  const nb::dlpack::dtype type = array.dtype();
  const auto kind = std::ranges::find(kinds, static_cast<Code>(type.code), &std::pair<Code, char>::first);
  if (kind == kinds.end() || type.lanes != 1) raiseTypeError("no kernel takes the dtype of this array on the GPU");
  const nb::object dtype =
      nb::module_::import_("numpy").attr("dtype")(decode(fmt::format("{}{}", kind->second, type.bits / 8)));
  Layout layout({array.shape_ptr(), array.shape_ptr() + array.ndim()}, dtype);
  for (std::size_t axis = 0; axis < array.ndim(); ++axis)
    layout.strides[axis] = array.stride(axis) * layout.itemBytes();
  layout.offset = std::bit_cast<npy_intp>(array.data());
  return layout;
}

/// Kernels load aligned vectors, and the first array's elements must be a whole number from here, whatever their size.
npy_intp baseFor(const Tensor& first) {
  constexpr npy_intp alignment = 32;
  npy_intp base = first.layout.reach().first / alignment * alignment;
  while ((first.layout.offset - base) % 3 != 0) base -= alignment;
  return base;
}

}  // namespace

BorrowedTensors::BorrowedTensors(std::span<const nb::handle> objects) {
  std::vector<Tensor> tensors;
  for (std::size_t number = 0; number < objects.size(); ++number) {
    if (isSurelyOnHost(objects[number])) continue;
    const nb::object ordinal = helper("gpu_of")(objects[number]);
    if (ordinal.is_none()) continue;
    const Device device = Device::ofCuda(nb::cast<int>(ordinal));
    const nb::object lent =
        helper("borrow")(objects[number], std::bit_cast<std::uintptr_t>(device.base().device.cudaStream()));
    const auto array = nb::cast<nb::ndarray<nb::ro>>(lent[0]);
    owners_.emplace_back(
        nb::capsule(new auto(array), [](void* kept) noexcept { delete static_cast<nb::ndarray<nb::ro>*>(kept); }));
    tensors.push_back({number, layoutOf(array), device});
    areWritable_.resize(objects.size(), true);
    areWritable_[number] = nb::cast<bool>(lent[1]);
  }
  if (tensors.empty()) return;

  // A stream that was exported may have come back as one of those.
  for (std::size_t number = 0; number < objects.size(); ++number) {
    const Stream* stream = Stream::from(objects[number]);
    if (stream == nullptr || stream->sharedAddress() == nullptr || !stream->device().info().cudaDevice) continue;
    stream->finish();
    tensors.push_back({number, stream->layout(), stream->device()});
    tensors.back().layout.offset += std::bit_cast<npy_intp>(stream->sharedAddress());
  }
  streams_.resize(objects.size());
  std::erase_if(tensors, [&](const Tensor& tensor) {
    if (countOf(tensor.layout.shape) == 0)
      streams_[tensor.number] = nb::cast(Stream::zeros(tensor.layout.dtype, tensor.layout.shape, tensor.device));
    return streams_[tensor.number].is_valid();
  });
  std::ranges::sort(tensors, {}, [](const Tensor& tensor) { return tensor.layout.reach(); });
  for (auto first = tensors.begin(), next = first; first != tensors.end();) {
    npy_intp end = first->layout.reach().second;
    for (; next != tensors.end() && next->layout.reach().first < end; ++next)
      end = std::max(end, next->layout.reach().second);
    const npy_intp base = baseFor(*first);
    const Stream all =
        Stream::borrowing({std::bit_cast<std::byte*>(base), static_cast<std::size_t>(end - base)}, first->device);
    for (; first != next; ++first) {
      first->layout.offset -= base;
      streams_[first->number] = nb::cast(all.with(first->layout));
    }
  }
}

nb::object exported(const Stream& stream) {
  if (!stream.share()) return nb::none();
  const std::optional<int> gpu = stream.device().info().cudaDevice;
  if (!gpu) return stream.sharedArray();
  const Layout& layout = stream.layout();
  const llvm::SmallVector<std::size_t> shape(layout.shape.begin(), layout.shape.end());
  llvm::SmallVector<std::int64_t> strides;
  for (const npy_intp stride : layout.strides) strides.push_back(stride / layout.itemBytes());
  const char kind = reinterpret_cast<PyArray_Descr*>(layout.dtype.ptr())->kind;
  const nb::dlpack::dtype type{
      static_cast<std::uint8_t>(std::ranges::find(kinds, kind, &std::pair<Code, char>::second)->first),
      static_cast<std::uint8_t>(8 * layout.itemBytes()), 1};
  return nb::cast(nb::ndarray<nb::array_api>(stream.sharedAddress() + layout.offset, shape.size(), shape.data(),
                                             nb::cast(stream), strides.data(), type, nb::device::cuda::value, *gpu));
}

}  // namespace brcc::python
