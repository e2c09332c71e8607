#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "compiler/driver/deep_stack.h"
#include "compiler/driver/files.h"
#include "core/support/render.h"
#include "tools/brcc/heap.h"

namespace {

using namespace brcc::driver;

void show(std::string_view text, std::FILE* stream) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    if (stream != stderr) throw Failure("cannot write to the standard output");
  }
}

int run(const Options& options) {
  if (options.action == Action::ShowHelp || options.action == Action::ShowVersion) {
    show(options.action == Action::ShowHelp ? helpText : "brcc " BROOK_VERSION "\n", stdout);
    return EXIT_SUCCESS;
  }
  std::unique_ptr<Compilation> compilation;
  withDeepStack([&] { compilation = compile(options, readInput(options.input), readInclude); });
  const bool isTerminal = isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  show(render(compilation->diagnostics, compilation->sources, options.colour.value_or(isTerminal)), stderr);
  show(compilation->listing, options.action == Action::Compile ? stderr : stdout);
  if (!compilation->succeeded()) return EXIT_FAILURE;

  writeOutputs(*compilation, options);
  if (options.isVerbose) {
    for (const brcc::sema::Launchable& each : compilation->module.launchable)
      show(fmt::format("compiled kernel {}\n", each.kernel->name), stderr);
    for (const OutputFile& file : compilation->files) show(fmt::format("wrote {}\n", file.path), stderr);
  }
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  brcc::tuneHeap();
  try {
    return run(parseCommandLine(std::vector<std::string_view>(argv + 1, argv + argc)));
  } catch (const std::bad_alloc&) {
    std::fputs("brcc: error: out of memory\n", stderr);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "brcc: error: %s\n", failure.what());
  }
  return EXIT_FAILURE;
}
