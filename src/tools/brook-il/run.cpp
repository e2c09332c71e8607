#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/system/system.h"
#include "runtime/device/element.h"
#include "runtime/device/engines.h"
#include "runtime/lift/module.h"
#include "tools/brook-il/commands.h"
#include "tools/brook-il/data.h"

namespace brcc::tool {
namespace {

enum class Role : std::uint8_t { Input, Output, Constants, Global, Uav };

struct Binding {
  std::string_view name;
  Role role;
  std::uint32_t number;
  Data data;
  std::string_view savePath;
  std::unique_ptr<device::Buffer> buffer;
};

struct Options {
  std::string_view path;
  std::vector<Binding> bindings;
  std::optional<Size> domain;
  std::string_view engine = device::selectedEngine();
  bool counts = false;

  Binding* find(std::string_view name) {
    const auto binding = std::ranges::find(bindings, name, &Binding::name);
    return binding != bindings.end() ? &*binding : nullptr;
  }

  Binding& get(std::string_view name) {
    if (Binding* binding = find(name)) return *binding;
    throw std::runtime_error(fmt::format("{0} is not bound; add an argument such as {0}=float4@16", name));
  }
};

std::pair<std::string_view, std::string_view> splitAssignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw std::runtime_error(fmt::format("expected NAME=..., found '{}'", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Binding parseBinding(std::string_view text) {
  const auto [name, description] = splitAssignment(text);
  if (name == "g" || name == "g[]") return {"g", Role::Global, 0, Data(description)};
  const std::tuple<std::string_view, Role, std::uint32_t> roles[] = {
      {"i", Role::Input, il::limits::resources},
      {"o", Role::Output, il::limits::outputs},
      {"uav", Role::Uav, il::limits::uavs},
      {"cb", Role::Constants, il::limits::constantBuffers}};
  for (const auto& [prefix, role, limit] : roles) {
    if (!name.starts_with(prefix)) continue;
    std::uint32_t number = limit;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, number).ptr == end && number < limit)
      return {name, role, number, Data(description)};
  }
  throw std::runtime_error(fmt::format("'{}' is not a name such as i0, o0, cb0, uav0 or g", name));
}

Options parseOptions(Arguments arguments) {
  Options options;
  std::vector<std::pair<std::string_view, std::string_view>> loads, saves;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    auto value = [&] {
      if (++i == arguments.size()) throw std::runtime_error(fmt::format("{} needs a value", argument));
      return arguments[i];
    };
    if (argument == "--load" || argument == "--save") {
      (argument == "--load" ? loads : saves).push_back(splitAssignment(value()));
    } else if (argument == "--domain") {
      options.domain = Size::parse(value());
    } else if (argument == "--engine") {
      options.engine = value();
    } else if (argument == "--count") {
      options.counts = true;
    } else if (argument.starts_with('-')) {
      throw std::runtime_error(fmt::format("unknown option '{}'; see brook-il --help", argument));
    } else if (options.path.empty()) {
      options.path = argument;
    } else {
      Binding binding = parseBinding(argument);
      if (binding.role != Role::Constants && options.find(binding.name) != nullptr)
        throw std::runtime_error(fmt::format("{} is bound twice", binding.name));
      options.bindings.push_back(std::move(binding));
    }
  }
  if (options.path.empty()) throw std::runtime_error("run needs a file");
  if (options.counts) options.engine = "check";
  for (const auto& [name, path] : loads) options.get(name).data.load(path);
  for (const auto& [name, path] : saves) options.get(name).savePath = path;
  for (Binding& binding : options.bindings) binding.data.complete(binding.name);
  return options;
}

/// Also makes sure that the user has bound all that the shader names.
Size chooseDomain(const il::Program& program, Options& options) {
  for (const il::Resource& resource : program.resources) options.get(fmt::format("i{}", resource.number));
  for (const il::Array& buffer : program.constantBuffers) options.get(fmt::format("cb{}", buffer.number));
  for (const il::Buffer& srv : program.srvs) options.get(fmt::format("i{}", srv.number));
  std::vector<std::string> scatters;
  if (il::usesGlobalBuffer(program)) scatters.emplace_back("g");
  for (const il::Buffer& uav : program.uavs) {
    if (il::usesUav(program, uav.number)) scatters.push_back(fmt::format("uav{}", uav.number));
  }
  for (const std::string& name : scatters) options.get(name);

  for (const il::Output& output : program.outputs) {
    const Size size = options.get(fmt::format("o{}", output.number)).data.size();
    if (!options.domain) options.domain = size;
    if (options.domain->width > size.width || options.domain->height > size.height)
      throw std::runtime_error(fmt::format("the domain reaches beyond o{}", output.number));
  }
  return options.domain ? *options.domain : options.get(scatters.empty() ? "g" : scatters[0]).data.size();
}

/// What a launch refers to.
struct Bound {
  std::array<device::View, il::limits::resources> inputs;
  std::array<device::View, il::limits::outputs> outputs;
  std::array<std::vector<device::ConstantSlot>, il::limits::constantBuffers> constants;
  std::array<device::View, il::limits::uavs> uavs;
  device::View global;

  void add(Binding& binding, device::Device& device) {
    const std::string& bytes = binding.data.bytes();
    const device::Format format = binding.data.format();
    if (binding.role == Role::Constants) {
      for (std::size_t offset = 0; offset < bytes.size(); offset += format.bytes())
        constants[binding.number].push_back(
            device::loadElement(reinterpret_cast<const std::byte*>(&bytes[offset]), format));
      return;
    }
    binding.buffer = device.allocate(bytes.size());
    device.upload(bytes.data(), *binding.buffer, {.rowBytes = bytes.size()});
    Size size = binding.data.size();
    if (binding.role == Role::Global) size = {static_cast<std::uint32_t>(size.count()), 1};
    device::View& view = binding.role == Role::Global  ? global
                         : binding.role == Role::Uav   ? uavs[binding.number]
                         : binding.role == Role::Input ? inputs[binding.number]
                                                       : outputs[binding.number];
    view = device::View::rectangle(binding.buffer.get(), 0, size.width, size.height, size.width, format);
  }
};

void showResult(Binding& binding, device::Device& device) {
  std::string& bytes = binding.data.bytes();
  if (binding.buffer)
    device.finish(device.download(*binding.buffer, bytes.data(), {.rowBytes = bytes.size()}), *binding.buffer);
  if (!binding.savePath.empty()) {
    binding.data.save(binding.savePath);
  } else if (binding.role != Role::Input && binding.role != Role::Constants) {
    fmt::print("{}:{}{}", binding.name, binding.data.size().height == 1 ? ' ' : '\n', binding.data.text());
  }
}

}  // namespace

int run(Arguments arguments) {
  Options options = parseOptions(arguments);
  const std::string text = readFile(options.path);
  const std::optional<il::Program> program = readReporting(options.path, text);
  if (!program) return 1;
  const Size domain = chooseDomain(*program, options);

  device::Device& device = device::selectedDevice(options.engine);
  const std::unique_ptr<device::Program> loaded =
      device.load(lift::Module(*program), {system::pathOf(options.path).stem().string()});
  Bound bound;
  for (Binding& binding : options.bindings) bound.add(binding, device);
  const std::vector<std::span<const device::ConstantSlot>> constants(bound.constants.begin(), bound.constants.end());
  device::Launch launch{bound.inputs, bound.outputs, bound.global, constants,
                        Box::rectangle(0, 0, domain.width, domain.height)};
  launch.uavs = bound.uavs;
  if (program->stage == il::Stage::Compute) device::coverWithGroups(launch, *program, domain.width, domain.height);
  device.wait(loaded->launch(launch));

  for (Binding& binding : options.bindings) showResult(binding, device);
  if (options.counts) fmt::print("instructions executed: {}\n", device.instructionsExecuted().value());
  return 0;
}

}  // namespace brcc::tool
