#include "harness/runner.h"

#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <utility>

#include "brook/Constant.h"
#include "brook/Device.h"
#include "brook/Kernel.h"
#include "brook/KernelDesc.h"
#include "brook/StreamData.h"

namespace brcc::harness {
namespace {

using sema::Scalar;
using sema::Storage;
using Usage = abi::Constant::Usage;

unsigned alignmentOf(const sema::Type& type) {
  unsigned alignment = 1;
  for (const sema::Leaf& leaf : leavesOf(type)) alignment = std::max(alignment, bitsOf(leaf.type.scalar) / 8);
  return alignment;
}

void place(const sema::Type& type, HostLayout& layout) {
  const auto align = [&] { layout.size = llvm::alignTo(layout.size, alignmentOf(type)); };
  align();
  if (type.isNumeric())
    layout.offsets.push_back(std::exchange(layout.size, layout.size + type.width * bitsOf(type.scalar) / 8));
  for (unsigned i = 0; type.isArray() && i < type.length; ++i) place(*type.element, layout);
  for (std::size_t i = 0; type.isStruct() && i < type.record->fields.size(); ++i)
    place(type.record->fields[i].type, layout);
  align();
}

brook::BRformat formatOf(const sema::Type& type) {
  using namespace brook;
  constexpr std::array firsts{BR_FORMAT_INT_1,   BR_FORMAT_CHAR_1,   BR_FORMAT_UCHAR_1,
                              BR_FORMAT_SHORT_1, BR_FORMAT_USHORT_1, BR_FORMAT_INT_1,
                              BR_FORMAT_UINT_1,  BR_FORMAT_FLOAT_1,  BR_FORMAT_DOUBLE_1};
  return static_cast<BRformat>(firsts[static_cast<std::size_t>(type.scalar)] + type.width - 1);
}

brook::Technique describe(const abi::Layout& layout, const abi::Technique& technique,
                          const std::vector<std::string>& shaders) {
  using namespace brook;
  constexpr std::array usages{CONST_USER_PARAM,  CONST_STREAMSHAPE,       CONST_BUFFERSHAPE, CONST_REDUCTIONFACTOR,
                              CONST_BUFFERPITCH, CONST_SHAPEBEFORERESIZE, CONST_USER_PARAM,  CONST_USER_PARAM};
  const auto access = [](const abi::Field& field) {
    return field.parameter->type.isArray() ? ACCESS_RANDOM : ACCESS_STREAM;
  };
  Technique described;
  if (technique.isTranslated) described.addressTranslation();
  for (std::size_t i = 0; i < shaders.size(); ++i) {
    Pass pass(fmt::format("__{}_cal_desc_tech0_pass{}", layout.kernel->name, i).c_str());
    pass.image(shaders[i].c_str());
    for (const abi::Constant& constant : technique.constants) {
      pass.constant(constant.field.argument, usages[static_cast<std::size_t>(constant.usage)]);
      if (constant.usage == Usage::DomainSize) pass.exactDomain();
    }
    for (const abi::Field& array : layout.constantArrays) pass.constArray(array.argument, 0);
    for (const abi::Field& input : layout.inputs) pass.input(input.argument, input.leaf, access(input));
    for (const abi::Field& output : layout.passes[i].outputs) pass.output(output.argument, output.leaf, ACCESS_STREAM);
    for (const abi::Field& output : layout.passes[i].scatters) pass.output(output.argument, output.leaf, ACCESS_RANDOM);
    if (layout.kernel->groupSize != 0) pass.computeShader();
    described.pass(pass);
  }
  return described;
}

class Pusher {
public:
  explicit Pusher(brook::Kernel& kernel) : kernel_(kernel) {}

  void push(const sema::Variable& parameter, Data& data) {
    const HostLayout layout(parameter.type.innermost());
    if (parameter.storage == Storage::ConstantArray) return pushArray(parameter.type, layout, data);
    if (parameter.storage == Storage::Value) {
      for (std::size_t i = 0; i < layout.leaves.size(); ++i)
        pushConstant(&data.bytes[layout.offsets[i]], layout.leaves[i].type);
      return;
    }
    std::vector<brook::BRformat> formats;
    formats.reserve(layout.leaves.size());
    for (const sema::Leaf& leaf : layout.leaves) formats.push_back(formatOf(leaf.type));
    const brook::StreamData stream(
        data.shape.size(), data.shape.data(),
        {formats.data(), layout.offsets.data(), static_cast<unsigned>(formats.size()), layout.size}, nullptr);
    stream.read(data.bytes.data(), nullptr);
    switch (parameter.storage) {
      case Storage::Stream: return kernel_.PushStream(stream.impl());
      case Storage::Gather: return kernel_.PushGatherStream(stream.impl());
      case Storage::Output: kernel_.PushOutput(stream.impl()); break;
      case Storage::Scatter: kernel_.PushScatterStream(stream.impl()); break;
      default: kernel_.PushReduceStream(stream.impl());
    }
    outputs_.emplace_back(stream, &data);
  }

  void pushConstant(const void* value, const sema::Type& type) {
    ConstImpl constant{value, 1, formatOf(type)};
    kernel_.PushConstant(&constant);
  }

  void fetchOutputs() {
    for (const auto& [stream, data] : outputs_) {
      stream.write(data->bytes.data(), nullptr);
      if (stream.error() != brook::BR_NO_ERROR) throw std::runtime_error(stream.errorLog());
    }
  }

private:
  void pushArray(const sema::Type& type, const HostLayout& layout, const Data& data) {
    const auto count = static_cast<unsigned>(type.leafCount());
    ConstImpl array{data.bytes.data(), count, formatOf(layout.leaves[0].type)};
    if (type.innermost().isStruct()) {
      std::vector<uint4>& slots = slots_.emplace_back(count);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t field = i % layout.leaves.size();
        widen(&data.bytes[i / layout.leaves.size() * layout.size + layout.offsets[field]], layout.leaves[field].type,
              slots[i]);
      }
      array = {slots.data(), count, brook::BR_FORMAT_UINT_4};
    }
    kernel_.PushConstantBuffer(&array, 1, &count);
  }

  static void widen(const std::byte* value, const sema::Type& type, unsigned* slot) {
    const unsigned bits = std::min(bitsOf(type.scalar), 32U);
    for (unsigned i = 0; i < type.wordCount(); ++i) {
      std::memcpy(&slot[i], value + i * bits / 8, bits / 8);
      if (isSigned(type.scalar)) slot[i] = llvm::SignExtend32(slot[i], bits);
    }
  }

  brook::Kernel& kernel_;
  std::deque<std::vector<uint4>> slots_;
  std::vector<std::pair<brook::StreamData, Data*>> outputs_;
};

}  // namespace

HostLayout::HostLayout(const sema::Type& type) : leaves(leavesOf(type)) { place(type, *this); }

void run(const stub::Kernel& kernel, std::vector<Data>& arguments, const Run& how) {
  unsigned count = 0;
  brook::Device* devices = brook::getDevices(how.engine.empty() ? "cal" : how.engine.c_str(), &count);
  if (count == 0) throw std::runtime_error("no device for the engine " + how.engine);
  brook::useDevices(devices, 1);

  const abi::Layout& layout = kernel.layout;
  brook::KernelDesc descriptor;
  if (!how.forcesTranslation) descriptor.technique(describe(layout, layout.plain, kernel.plain));
  if (!kernel.translated.empty()) descriptor.technique(describe(layout, layout.translated, kernel.translated));
  const std::array<const void*, 6> table{"cal", &descriptor, "cpu", how.sourceEntry};
  brook::Kernel call(table.data(), layout.kernel->isReduction ? brook::KERNEL_REDUCE : brook::KERNEL_MAP);

  Pusher pusher(call);
  for (std::size_t i = 0; i < arguments.size(); ++i) pusher.push(*layout.kernel->parameters.at(i), arguments[i]);
  Domain domain = how.domain.value_or(Domain{});
  if (layout.hasDomainConstants) {
    pusher.pushConstant(domain.offset.data(), sema::Type::of(Scalar::Int, 4));
    pusher.pushConstant(domain.size.data(), sema::Type::of(Scalar::Int, 4));
  }
  const brook::ArgumentInfo info{domain.offset.data(), domain.size.data()};
  call.run(how.domain ? &info : nullptr);
  pusher.fetchOutputs();
}

SourceLibrary::SourceLibrary(const driver::Compilation& compilation) {
  llvm::SmallString<128> made;
  if (llvm::sys::fs::createUniqueDirectory("brcc-source", made)) throw std::runtime_error("no temporary folder");
  const std::string folder(made);
  for (const driver::OutputFile& file : compilation.files) std::ofstream(folder + '/' + file.path) << file.contents;
  std::ofstream source(folder + "/test.cpp", std::ios::app);
  for (const stub::Kernel& kernel : compilation.kernels) {
    if (kernel.isGatherForm) continue;
    source << fmt::format("extern \"C\" const void* const entry_{} = BROOK_SOURCE_ENTRY({}_source);\n",
                          kernel.layout.kernel->name, kernel.symbol());
  }
  source.close();

  // The headers lie beside the folder of libbrook, in a build tree as in an installation.
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&brook::getDevices), &library);
  const std::filesystem::path prefix = std::filesystem::absolute(library.dli_fname).parent_path().parent_path();
  const std::string command = fmt::format(
      "c++ -std=c++98 -pipe -w -ffp-contract=off -shared -fPIC -I'{0}/include' '{1}/test.cpp' -o '{1}/test.so' >&2",
      prefix.string(), folder);
  handle_ = std::system(command.c_str()) == 0 ? dlopen((folder + "/test.so").c_str(), RTLD_NOW) : nullptr;
  std::filesystem::remove_all(folder);
  if (handle_ == nullptr) throw std::runtime_error("the C++ of -p cpu does not build");
}

const void* SourceLibrary::entry(std::string_view kernel) const {
  return *static_cast<const void* const*>(dlsym(handle_, fmt::format("entry_{}", kernel).c_str()));
}

}  // namespace brcc::harness
