#include "python/native/compilation.h"

#include <algorithm>
#include <map>

#include "compiler/driver/deep_stack.h"
#include "compiler/driver/files.h"
#include "core/support/render.h"
#include "python/native/errors.h"
#include "python/native/gil.h"
#include "runtime/device/fork.h"

namespace brcc::python {
namespace {

/// By the path that the preprocessor asks for.
using Headers = std::map<std::string, syntax::FileContents>;

std::string stringOf(nb::handle value) {
  const auto bytes = nb::cast<nb::bytes>(value);
  return {bytes.c_str(), bytes.size()};
}

nb::bytes bytesOf(const std::string& text) { return nb::bytes(text.data(), text.size()); }

Headers unpack(const nb::tuple& packed) {
  Headers headers;
  for (const nb::handle header : packed)
    headers[stringOf(header[0])] = {stringOf(header[1]), stringOf(header[2]), stringOf(header[3])};
  return headers;
}

nb::tuple pack(const Headers& headers) {
  nb::list packed;
  for (const auto& [path, file] : headers)
    packed.append(nb::make_tuple(bytesOf(path), bytesOf(file.text), bytesOf(file.identity), bytesOf(file.actualPath)));
  return nb::tuple(packed);
}

driver::Options optionsOf(const nb::tuple& arguments) {
  std::vector<std::string> words;
  for (const nb::handle argument : arguments) words.push_back(stringOf(argument));
  driver::Options options;
  try {
    options = driver::parseCommandLine(std::vector<std::string_view>(words.begin(), words.end()));
  } catch (const driver::Failure& failure) {
    raiseValueError("{}", failure.what());
  }
  if (options.action != driver::Action::Compile || options.keepsIl || !options.depfile.empty())
    raiseValueError("'flags' cannot ask for files or listings; run brcc for those");
  options.writesStubs = false;
  return options;
}

std::unique_ptr<driver::Compilation> compile(const driver::Options& options, std::string text, Headers& headers,
                                             bool readsFiles) {
  const auto read = [&](const std::string& path) -> std::optional<syntax::FileContents> {
    if (const auto known = headers.find(path); known != headers.end()) return known->second;
    std::optional<syntax::FileContents> file = readsFiles ? driver::readInclude(path) : std::nullopt;
    if (file) headers[path] = *file;
    return file;
  };
  std::unique_ptr<driver::Compilation> result;
  try {
    const ReleasedGil released;
    const device::ForkDelay delay;
    driver::withDeepStack([&] { result = driver::compile(options, {std::move(text), options.input}, read); });
  } catch (const driver::Failure& failure) {
    raise(PyExc_OSError, failure.what());
  }
  return result;
}

const sema::Function& sourceOf(const sema::Module& module, std::string_view kernel) {
  return *std::ranges::find(module.launchable, kernel, [](const sema::Launchable& each) {
            return each.kernel->name;
          })->kernel;
}

void addStructs(const signature::Element& element, nb::dict& structs) {
  if (isRecord(element)) structs[decode(element.name)] = dtypeOf(element);
  for (const signature::Member& member : element.members) addStructs(member.element, structs);
}

}  // namespace

Compilation::Compilation(const nb::bytes& text, const nb::tuple& arguments, const std::optional<nb::tuple>& known) {
  Headers files = known ? unpack(*known) : Headers();
  const std::unique_ptr<driver::Compilation> result = compile(optionsOf(arguments), stringOf(text), files, !known);
  succeeded = result->succeeded();
  diagnostics = decode(render(result->diagnostics, result->sources));
  headers = pack(files);
  if (!succeeded) return;
  for (const signature::CompiledKernel& kernel : result->kernels) {
    if (kernel.signature.isGatherForm) continue;
    kernels.push_back(std::make_shared<Kernel>(kernel, sourceOf(result->module, kernel.signature.name)));
    for (const signature::Parameter& parameter : kernel.signature.parameters) addStructs(parameter.element, structs);
  }
}

}  // namespace brcc::python
