#include "runtime/binding/binding.h"

#include <fmt/format.h>

#include <cstring>
#include <list>
#include <memory_resource>

#include "brook/Constant.h"
#include "brook/Kernel.h"
#include "core/signature/descriptor.h"
#include "core/support/assert.h"

namespace brcc::binding {
namespace {

using namespace signature;

brook::BRformat scalarFormat(Scalar scalar) {
  switch (scalar) {
    case Scalar::Char: return brook::BR_FORMAT_CHAR_1;
    case Scalar::Bool:
    case Scalar::UChar: return brook::BR_FORMAT_UCHAR_1;
    case Scalar::Short: return brook::BR_FORMAT_SHORT_1;
    case Scalar::UShort: return brook::BR_FORMAT_USHORT_1;
    case Scalar::Int: return brook::BR_FORMAT_INT_1;
    case Scalar::UInt: return brook::BR_FORMAT_UINT_1;
    case Scalar::LongLong: return brook::BR_FORMAT_LONGLONG_1;
    case Scalar::ULongLong: return brook::BR_FORMAT_ULONGLONG_1;
    case Scalar::Float: return brook::BR_FORMAT_FLOAT_1;
    case Scalar::Double: return brook::BR_FORMAT_DOUBLE_1;
  }
  BRCC_UNREACHABLE("a scalar");
}

brook::BRformat formatOf(Numeric type) {
  const brook::BRformat first = type.encoding == Encoding::Fixed        ? brook::BR_FORMAT_FIXED_1
                                : type.encoding == Encoding::ShortFixed ? brook::BR_FORMAT_SHORTFIXED_1
                                                                        : scalarFormat(type.scalar);
  return static_cast<brook::BRformat>(first + type.width - 1);
}

/// A leaf as a constant slot holds it, with narrow integers widened.
uint4 slotOf(const std::byte* value, Numeric type) {
  uint4 slot;
  const unsigned bytes = std::min(type.componentBytes(), 4U);
  const unsigned spareBits = 32 - 8 * bytes;
  for (unsigned i = 0; i < type.words(); ++i) {
    unsigned word = 0;
    std::memcpy(&word, value + i * bytes, bytes);
    slot[i] = isSigned(type.scalar) ? static_cast<int>(word << spareBits) >> spareBits : word;
  }
  return slot;
}

/// One call. It holds what must last until the kernel has been launched.
class Call {
public:
  Call(const KernelSignature& signature, const void* const* table)
      : signature_(signature), kernel_(table, signature.isReduction ? brook::KERNEL_REDUCE : brook::KERNEL_MAP) {}

  void pushAll(std::span<const Argument> arguments) {
    if (arguments.size() != signature_.parameters.size()) {
      throw std::invalid_argument(fmt::format("kernel '{}' takes {} argument(s), but is given {}", signature_.name,
                                              signature_.parameters.size(), arguments.size()));
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) push(signature_.parameters[i], arguments[i]);
  }

  void scan(std::optional<HostData> first) {
    if (!signature_.isReduction)
      throw std::invalid_argument(fmt::format("kernel '{}' is no reduction", signature_.name));
    kernel_.scan(first ? hostData(signature_.parameters[signature_.leadingOutput], *first) : nullptr);
  }

  void push(const Parameter& parameter, const Argument& argument) {
    if (parameter.isVout) {
      if (parameter.role == Role::Scatter) kernel_.PushVout(stream(parameter, argument));
      return;
    }
    switch (parameter.role) {
      case Role::Constant: return pushValue(parameter.element, hostData(parameter, argument));
      case Role::ConstantArray: return pushArray(parameter, hostData(parameter, argument));
      case Role::Input: return kernel_.PushStream(stream(parameter, argument));
      case Role::Gather: return kernel_.PushGatherStream(stream(parameter, argument));
      case Role::Output:
      case Role::InputOutput: return kernel_.PushOutput(stream(parameter, argument));
      case Role::Scatter: return kernel_.PushScatterStream(stream(parameter, argument));
      case Role::ValueReduction:
      case Role::StreamReduction: return kernel_.PushReduceStream(stream(parameter, argument));
    }
  }

  void run(std::optional<Domain> chosen) {
    Domain domain = chosen.value_or(Domain{});
    if (signature_.pushesDomain) {
      pushLeaf(domain.offset.data(), {Scalar::Int, 4});
      pushLeaf(domain.size.data(), {Scalar::Int, 4});
    }
    const brook::ArgumentInfo info{domain.offset.data(), domain.size.data()};
    kernel_.run(chosen ? &info : nullptr);
  }

private:
  [[noreturn]] void reject(const Parameter& parameter, std::string_view wanted) const {
    throw std::invalid_argument(fmt::format("kernel '{}' needs {} for '{}'", signature_.name, wanted, parameter.name));
  }

  StreamImpl* stream(const Parameter& parameter, const Argument& argument) const {
    const auto* given = std::get_if<brook::StreamData>(&argument);
    if (given == nullptr) reject(parameter, "a stream");
    return given->impl();
  }

  const std::byte* hostData(const Parameter& parameter, const Argument& argument) const {
    const std::size_t bytes = countOf(parameter.extents) * parameter.element.bytes;
    const auto* given = std::get_if<HostData>(&argument);
    if (given == nullptr || given->size() != bytes)
      reject(parameter,
             fmt::format("the {} bytes of a {}{}", bytes, parameter.element.name, bracketsOf(parameter.extents)));
    return given->data();
  }

  void pushLeaf(const void* value, Numeric type) {
    ConstImpl constant{value, 1, formatOf(type)};
    kernel_.PushConstant(&constant);
  }

  void pushValue(const Element& element, const std::byte* value) {
    for (const Leaf& leaf : element.leaves) pushLeaf(value + leaf.offset, leaf.type);
  }

  void pushArray(const Parameter& parameter, const std::byte* elements) {
    const Element& element = parameter.element;
    const unsigned slotCount = parameter.slotCount();
    ConstImpl array{elements, slotCount, formatOf(element.leaves[0].type)};
    if (element.isStruct()) {
      std::vector<uint4>& slots = slots_.emplace_back();
      for (const std::byte* next = elements; slots.size() < slotCount; next += element.bytes) {
        for (const Leaf& leaf : element.leaves) slots.push_back(slotOf(next + leaf.offset, leaf.type));
      }
      array = {slots.data(), slotCount, brook::BR_FORMAT_UINT_4};
    }
    kernel_.PushConstantBuffer(&array, 1, &slotCount);
  }

  const KernelSignature& signature_;
  brook::Kernel kernel_;
  std::list<std::vector<uint4>> slots_;
};

/// Gives `use` the runtime's description of the element.
brook::StreamData withTypeOf(const Element& element, auto use) {
  std::array<std::byte, 256> arena;
  std::pmr::monotonic_buffer_resource memory(arena.data(), arena.size());
  std::pmr::vector<brook::BRformat> formats(&memory);
  std::pmr::vector<unsigned> offsets(&memory);
  for (const Leaf& leaf : element.leaves) {
    formats.push_back(formatOf(leaf.type));
    offsets.push_back(leaf.offset);
  }
  return use({formats.data(), offsets.data(), static_cast<unsigned>(formats.size()), element.bytes});
}

}  // namespace

brook::StreamData makeStream(const Element& element, std::span<const unsigned> shape) {
  return withTypeOf(element, [&](const brook::StreamData::ElementType& type) {
    return brook::StreamData(shape.size(), shape.data(), type, nullptr);
  });
}

brook::StreamData wrapMemory(const void* memory, bool isWritable, const Element& element,
                             std::span<const unsigned> shape, const int* strides) {
  return withTypeOf(element, [&](const brook::StreamData::ElementType& type) {
    return brook::StreamData(memory, isWritable, shape.size(), shape.data(), type, strides);
  });
}

brook::StreamData viewOf(const brook::StreamData& stream, const Element& element,
                         const embedding::Placement& placement) {
  return withTypeOf(
      element, [&](const brook::StreamData::ElementType& type) { return embedding::viewOf(stream, type, placement); });
}

BoundKernel::BoundKernel(const CompiledKernel& kernel, const void* sourceEntry)
    : signature_(kernel.signature), descriptor_(descriptorOf(kernel)), sourceEntry_(sourceEntry) {}

void BoundKernel::call(std::span<const Argument> arguments, std::optional<Domain> domain) const {
  const std::array<const void*, 6> table{"cal", &descriptor_, "cpu", sourceEntry_};
  Call call(signature_, table.data());
  call.pushAll(arguments);
  call.run(domain);
}

void BoundKernel::scan(std::span<const Argument> arguments, std::optional<HostData> first, unsigned length) const {
  std::vector<Argument> own(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < std::min(own.size(), signature_.parameters.size()) && length != 0; ++i) {
    auto* input = signature_.parameters[i].role == Role::Input ? std::get_if<brook::StreamData>(&own[i]) : nullptr;
    if (input != nullptr) *input = embedding::inLines(*input, length);
  }
  const std::array<const void*, 6> table{"cal", &descriptor_, "cpu", sourceEntry_};
  Call call(signature_, table.data());
  call.pushAll(own);
  call.scan(first);
}

}  // namespace brcc::binding
