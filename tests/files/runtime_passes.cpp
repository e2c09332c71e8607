#include "files/runtime_passes.h"

#include <fmt/format.h>

#include <utility>

#include "core/ir/printer.h"
#include "core/opt/passes.h"
#include "runtime/device/shader.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::test {
namespace {

/// Small, so that small launches count as large.
constexpr std::uint32_t parallelThreads = 1024;

class Watcher final : public device::Observer {
public:
  explicit Watcher(std::string_view pass) : pass_(pass) {}

  /// Both sides are optimised, so that they differ only by what the pass did.
  void ranPass(std::string_view pass, const ir::Function& function) override {
    ir::Function optimised = function;
    opt::optimize(optimised);
    const std::string before = std::exchange(latest_, ir::print(optimised));
    if (change.empty() && pass == pass_ && before != latest_)
      change = fmt::format("before:\n{}after:\n{}", abridged(before), abridged(latest_));
  }

  std::string change;

private:
  static std::string abridged(const std::string& text) {
    constexpr std::ptrdiff_t mostLines = 70;
    const std::ptrdiff_t lines = std::ranges::count(text, '\n');
    return lines <= mostLines ? text : fmt::format("({} lines)\n", lines);
  }

  std::string_view pass_;
  std::string latest_;
};

}  // namespace

std::string beforeAndAfter(std::string_view pass, std::string_view il, LaunchSize size) {
  Watcher watcher(pass);
  const lift::Shader shader = lift::lift(device::readShader(il), &watcher);

  std::array<device::Placeholder, 4> buffers;
  std::array<device::View, 4> views;
  for (std::size_t i = 0; i < views.size(); ++i)
    views[i] = device::View::rectangle(&buffers[i], 0, size.width, size.height, size.width, {.lanes = 1});
  const lift::OrderedLaunch launch(shader, {.inputs = {&views[0], 1},
                                            .outputs = {&views[1], 1},
                                            .global = views[2],
                                            .threads = Box::rectangle(0, 0, size.width, size.height),
                                            .groups = size.height,
                                            .uavs = {&views[3], 1}});
  const gpu::Placement placement = gpu::placementOf(shader, shader.has(ir::Op::Loop), launch, parallelThreads);
  gpu::translate(shader, {shader, launch}, placement, {}, placement.isLong ? &launch : nullptr, &watcher);
  if (watcher.change.empty()) throw std::runtime_error(fmt::format("{} has changed nothing", pass));
  return watcher.change;
}

}  // namespace brcc::test
