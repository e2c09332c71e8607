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
ElementType typeInKernel(const KernelCode& code, unsigned push, const ElementType& declared) {
  ElementType type = decoded(declared);
  for (const brook::source::Layout* layout = code.layouts; layout != nullptr && layout->fieldCount != 0; ++layout) {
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
  JoinedFields(const Region& region, ElementType type)
      : region_(region), type_(std::move(type)), bytes_(countOf(region.shape) * type_.hostSize) {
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
    const std::vector<Field>& stored = region_.type().fields;
    for (unsigned field = 0; field < std::min(type_.fields.size(), stored.size()); ++field) {
      const Field& joined = type_.fields[field];
      const device::Format format = stored[field].format;
      std::byte* apart = region_.storage->hostDataOf(field);
      forEachPosition(region_.shape, 0, [&](const Extent& position) {
        copy(Value{&bytes_[linearIndex(position, region_.shape) * type_.hostSize + joined.hostOffset], joined.format},
             Value{apart + region_.part(position, unitShape).first * format.bytes(), format});
      });
    }
  }

  const Region& region_;
  ElementType type_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void launchSource(Call& call, const Dispatch& dispatch) {
  const brook::source::Entry* entry = dispatch.code.source;
  if (entry == nullptr) throw Failure(brook::BR_ERROR_KERNEL, "BRT_RUNTIME=source needs a kernel compiled with -p cpu");

  const StandardArithmetic arithmetic;
  std::vector<brook::source::Argument> arguments;
  std::list<JoinedFields> inputs, outputs;
  for (Argument& argument : call.arguments()) {
    brook::source::Argument& given = arguments.emplace_back();
    given.data = argument.role == Role::Constant ? argument.value.data() : const_cast<void*>(argument.array.data);
    if (!argument.isStream()) continue;

    const Region& region = argument.region;
    const ElementType wanted =
        typeInKernel(dispatch.code, arguments.size() - 1, argument.declaredType.value_or(region.type()));
    const bool isInPlace = region.type() == wanted && wanted.isPacked();
    given.data = isInPlace ? region.storage->hostDataOf(0) + region.first * wanted.hostSize
                           : (argument.isWritten() ? outputs : inputs).emplace_back(region, wanted).data();
    std::ranges::copy(region.shape, given.sizes);
    std::ranges::copy(argument.shapeBeforeResizing(), given.sizesBeforeResize);
    std::ranges::copy(isInPlace ? region.strides : stridesOf(region.shape), given.strides);
  }
  const profile::Clock::time_point start = profile::Clock::now();
  SourceLaunch launch{*entry, arguments.data(), dispatch.domain, dispatch.control};
  if (const auto passes = call.descriptor().passes(); !passes.empty()) launch.groupBox = passes.front().groupBox;
  if (const Argument* log = KernelLog::argumentOf(call))
    launch.log.emplace(static_cast<std::uint32_t*>(arguments[log - call.arguments().data()].data),
                       call.descriptor().messages);
  runThreads(launch);
  if (profile::isOn()) profile::record(profile::Activity::Launch, call.descriptor().kernelName(), start);
  for (JoinedFields& output : outputs) output.writeBack();
}

}  // namespace brcc::runtime
