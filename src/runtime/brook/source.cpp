#include "runtime/brook/source.h"

#include <cstring>
#include <list>

#include "runtime/brook/source_threads.h"

namespace brcc::runtime {
namespace {

/// Kernels as C++ take structs whole, and a storage keeps each field apart.
class JoinedFields {
public:
  JoinedFields(const Surface& surface, std::size_t count)
      : surface_(surface), count_(count), bytes_(count * surface.storage->type().hostSize) {
    forEachField([](std::byte* joined, const std::byte* apart, std::size_t size) { std::memcpy(joined, apart, size); });
  }

  void* data() { return bytes_.data(); }
  void writeBack() {
    forEachField([](const std::byte* joined, std::byte* apart, std::size_t size) { std::memcpy(apart, joined, size); });
  }

private:
  void forEachField(auto copy) {
    const ElementType& type = surface_.storage->type();
    for (unsigned field = 0; field < type.fields.size(); ++field) {
      const std::size_t size = type.fields[field].format.bytes();
      std::byte* apart = surface_.storage->buffer(field).hostData() + surface_.first * size;
      for (std::size_t i = 0; i < count_; ++i) {
        // What lies between the rows of a sub-stream may belong to another argument.
        if (surface_.pitch == 0 || i % surface_.pitch < surface_.width)
          copy(&bytes_[i * type.hostSize + type.fields[field].hostOffset], apart + i * size, size);
      }
    }
  }

  const Surface& surface_;
  std::size_t count_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void launchSource(Call& call, const Domain& domain, const Extent& factor) {
  const auto* entry = static_cast<const brook::source::Entry*>(call.entry("cpu"));
  if (entry == nullptr) throw Failure(brook::BR_ERROR_KERNEL, "BRT_RUNTIME=source needs a kernel compiled with -p cpu");

  std::vector<brook::source::Argument> arguments;
  std::list<JoinedFields> inputs, outputs;
  for (Argument& argument : call.arguments()) {
    brook::source::Argument& given = arguments.emplace_back();
    given.data = argument.role == Role::Constant ? argument.value.data() : const_cast<void*>(argument.array.data);
    if (!argument.isStream()) continue;

    const Surface& surface = argument.surface;
    std::size_t span = 1;
    for (unsigned i = 0; i < maxRank; ++i) {
      given.sizes[i] = surface.shape[i];
      given.sizesBeforeResize[i] = argument.shapeBeforeResizing()[i];
      given.strides[i] = i == 0                            ? 1
                         : i == 1 && !surface.isTranslated ? surface.pitch
                                                           : given.strides[i - 1] * given.sizes[i - 1];
      span += (given.sizes[i] - 1) * given.strides[i];
    }
    const ElementType& type = surface.storage->type();
    given.data = type.isPacked() ? surface.storage->buffer(0).hostData() + surface.first * type.hostSize
                                 : (argument.isWritten() ? outputs : inputs).emplace_back(surface, span).data();
  }
  runThreads(*entry, arguments.data(), domain, factor);
  for (JoinedFields& output : outputs) output.writeBack();
}

}  // namespace brcc::runtime
