#include "runtime/brook/calls/source.h"

#include <list>

#include "core/support/standard_arithmetic.h"
#include "runtime/brook/calls/source_threads.h"
#include "runtime/device/element.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

bool isEncoded(const ElementType& type) {
  return std::ranges::any_of(type.fields, [](const Field& field) { return field.format.isNormalized(); });
}

/// With floats for its fixed-point fields.
ElementType decoded(const ElementType& type) {
  if (!isEncoded(type)) return type;
  std::vector<brook::BRformat> formats;
  formats.reserve(type.fields.size());
  for (const Field& field : type.fields) {
    const auto floats = static_cast<brook::BRformat>(brook::BR_FORMAT_FLOAT_1 + field.format.lanes - 1);
    formats.push_back(field.format.isNormalized() ? floats : field.type);
  }
  return ElementType(formats);
}

/// The elements of a push, as the kernel's C++ takes them.
ElementType typeInKernel(const Call& call, unsigned push, const ElementType& declared) {
  ElementType type = decoded(declared);
  const auto* layout = static_cast<const brook::source::Layout*>(call.entry("cpu-layouts"));
  for (; layout != nullptr && layout->fieldCount != 0; ++layout) {
    if (layout->push != push || layout->fieldCount != type.fields.size()) continue;
    type.hostSize = layout->size;
    for (unsigned field = 0; field < layout->fieldCount; ++field)
      type.fields[field].hostOffset = layout->offsets[field];
  }
  return type;
}

/// Kernels as C++ take elements whole, decoded and of the declared type, and a storage keeps each field apart.
class JoinedFields {
public:
  JoinedFields(const Surface& surface, ElementType type, std::size_t count)
      : surface_(surface), type_(std::move(type)), count_(count), bytes_(count * type_.hostSize) {
    forEachField(convert);
  }

  void* data() { return bytes_.data(); }
  void writeBack() {
    forEachField([](const Value& joined, const Value& apart) { convert(apart, joined); });
  }

private:
  struct Value {
    std::byte* data;
    device::Format format;
  };

  static void convert(const Value& to, const Value& from) {
    device::storeElement(to.data, to.format, device::loadElement(from.data, from.format));
  }

  void forEachField(auto copy) {
    const std::vector<Field>& stored = surface_.storage->type().fields;
    for (unsigned field = 0; field < std::min(type_.fields.size(), stored.size()); ++field) {
      const Field& joined = type_.fields[field];
      const device::Format format = stored[field].format;
      std::byte* apart = surface_.storage->buffer(field).hostData() + surface_.first * format.bytes();
      for (std::size_t i = 0; i < count_; ++i) {
        // What lies between the rows of a sub-stream may belong to another argument.
        if (surface_.pitch == 0 || i % surface_.pitch < surface_.width)
          copy(Value{&bytes_[i * type_.hostSize + joined.hostOffset], joined.format},
               Value{apart + i * format.bytes(), format});
      }
    }
  }

  const Surface& surface_;
  ElementType type_;
  std::size_t count_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void launchSource(Call& call, const Domain& domain, const Extent& factor) {
  const auto* entry = static_cast<const brook::source::Entry*>(call.entry("cpu"));
  if (entry == nullptr) throw Failure(brook::BR_ERROR_KERNEL, "BRT_RUNTIME=source needs a kernel compiled with -p cpu");

  const StandardArithmetic arithmetic;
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
    const ElementType wanted = typeInKernel(call, arguments.size() - 1, argument.declaredType.value_or(type));
    given.data = type == wanted && type.isPacked()
                     ? surface.storage->buffer(0).hostData() + surface.first * type.hostSize
                     : (argument.isWritten() ? outputs : inputs).emplace_back(surface, wanted, span).data();
  }
  const profile::Clock::time_point start = profile::Clock::now();
  SourceLaunch launch{*entry, arguments.data(), domain, factor};
  if (const auto passes = call.descriptor().passes(); !passes.empty()) launch.groupBox = passes.front().groupBox;
  if (const Argument* log = KernelLog::argumentOf(call))
    launch.log.emplace(static_cast<std::uint32_t*>(arguments[log - call.arguments().data()].data),
                       call.descriptor().messages);
  runThreads(launch);
  if (profile::isOn()) profile::record(profile::Activity::Launch, call.descriptor().kernelName(), start);
  for (JoinedFields& output : outputs) output.writeBack();
}

}  // namespace brcc::runtime
