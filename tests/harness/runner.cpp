#include "harness/runner.h"

#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "brook/Device.h"

namespace brcc::harness {
namespace {

void useEngine(const std::string& engine) {
  unsigned count = 0;
  brook::Device* devices = brook::getDevices(engine.empty() ? "cal" : engine.c_str(), &count);
  if (count == 0) throw std::runtime_error("no device for the engine " + engine);
  brook::useDevices(devices, 1);
}

void offerOnly(Technique technique, signature::CompiledKernel& kernel) {
  if (technique == Technique::Radeon || technique == Technique::Translated) kernel.general.clear();
  if (technique == Technique::Translated) kernel.plain.clear();
  if (technique == Technique::Grouped && !kernel.grouped.empty()) kernel.serial.clear();
  for (signature::CompiledKernel& part : kernel.parts) offerOnly(technique, part);
}

binding::Argument upload(const signature::Parameter& parameter, const Data& data) {
  if (isHostData(parameter.role)) return data.bytes;
  brook::StreamData stream = binding::makeStream(parameter.element, data.shape);
  stream.read(data.bytes.data(), nullptr);
  return stream;
}

/// A `vout` gives its stream a new shape.
Data download(const signature::Parameter& parameter, const brook::StreamData& stream) {
  Data data;
  for (unsigned axis = 0; axis < stream.rank(); ++axis) data.shape.push_back(stream.dimension(axis));
  data.bytes.resize(std::size_t{signature::countOf(data.shape)} * parameter.element.bytes);
  stream.write(data.bytes.data(), nullptr);
  if (stream.error() != brook::BR_NO_ERROR) throw std::runtime_error(stream.errorLog());
  return data;
}

}  // namespace

void run(const signature::CompiledKernel& kernel, std::vector<Data>& arguments, const Run& how) {
  useEngine(how.engine);
  signature::CompiledKernel offered = kernel;
  offerOnly(how.technique, offered);
  const std::vector<signature::Parameter>& parameters = kernel.signature.parameters;

  std::vector<binding::Argument> given;
  given.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) given.push_back(upload(parameters.at(i), arguments[i]));
  const binding::BoundKernel bound(offered, how.sourceEntry);
  how.scans ? bound.scan(given) : bound.call(given, how.domain);

  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (isStreamOutput(parameters[i].role) || parameters[i].role == signature::Role::Scatter)
      arguments[i] = download(parameters[i], std::get<brook::StreamData>(given[i]));
  }
}

CapturedOutput::CapturedOutput() : file_(memfd_create("output", 0)), original_(dup(STDOUT_FILENO)) {
  std::fflush(stdout);
  dup2(file_, STDOUT_FILENO);
}

CapturedOutput::~CapturedOutput() {
  std::fflush(stdout);
  dup2(original_, STDOUT_FILENO);
  close(original_);
  close(file_);
}

std::string CapturedOutput::text() const {
  std::fflush(stdout);
  std::string text(lseek(file_, 0, SEEK_END), ' ');
  text.resize(pread(file_, text.data(), text.size(), 0));
  return text;
}

SourceLibrary::SourceLibrary(const driver::Compilation& compilation) {
  llvm::SmallString<128> made;
  if (llvm::sys::fs::createUniqueDirectory("brcc-source", made)) throw std::runtime_error("no temporary folder");
  const std::string folder(made);
  for (const driver::OutputFile& file : compilation.files) std::ofstream(folder + '/' + file.path) << file.contents;
  std::ofstream source(folder + "/test.cpp", std::ios::app);
  for (const signature::CompiledKernel& compiled : compilation.kernels) {
    const signature::KernelSignature& kernel = compiled.signature;
    if (kernel.isGatherForm) continue;
    source << fmt::format("extern \"C\" const void* const entry_{} = BROOK_SOURCE_ENTRY({}_source);\n", kernel.name,
                          kernel.symbol());
  }
  source.close();

  // The headers lie beside the folder of libbrook, in a build tree as in an installation.
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&brook::getDevices), &library);
  const std::filesystem::path prefix = std::filesystem::absolute(library.dli_fname).parent_path().parent_path();
  const std::string command = fmt::format(
      "'{2}' -std=c++98 -pipe -w -ffp-contract=off -shared -fPIC -I'{0}/include' '{1}/test.cpp' -o '{1}/test.so' >&2",
      prefix.string(), folder, BROOK_CXX);
  handle_ = std::system(command.c_str()) == 0 ? dlopen((folder + "/test.so").c_str(), RTLD_NOW) : nullptr;
  std::filesystem::remove_all(folder);
  if (handle_ == nullptr) throw std::runtime_error("the C++ of -p cpu does not build");
}

const void* SourceLibrary::entry(std::string_view kernel) const {
  return *static_cast<const void* const*>(dlsym(handle_, fmt::format("entry_{}", kernel).c_str()));
}

}  // namespace brcc::harness
