#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

#include "compiler/driver/deep_stack.h"
#include "compiler/driver/files.h"
#include "core/support/render.h"
#include "core/system/system.h"

namespace {

using namespace brcc::driver;

void show(std::string_view text, llvm::raw_fd_ostream& stream) {
  (stream << text).flush();
  const bool hasFailed = stream.has_error();
  stream.clear_error();
  if (hasFailed && &stream != &llvm::errs()) throw Failure("cannot write to the standard output");
}

void report(const char* failure) {
  llvm::errs() << "brcc: error: " << failure << '\n';
  llvm::errs().clear_error();
}

brcc::Presentation presentationFor(const Options& options) {
  const bool isTerminal = llvm::errs().is_displayed() && std::getenv("NO_COLOR") == nullptr;
  const bool hasColour = options.colour.value_or(isTerminal);
  if (hasColour) llvm::sys::Process::UseANSIEscapeCodes(true);
  return {hasColour, options.positions};
}

int run(const Options& options) {
  if (options.action == Action::ShowHelp || options.action == Action::ShowVersion) {
    show(options.action == Action::ShowHelp ? helpText : "brcc " BROOK_VERSION "\n", llvm::outs());
    return EXIT_SUCCESS;
  }
  std::unique_ptr<Compilation> compilation;
  withDeepStack([&] { compilation = compile(options, readInput(options.input), readInclude); });
  show(render(compilation->diagnostics, compilation->sources, presentationFor(options)), llvm::errs());
  show(compilation->listing, options.action == Action::Compile ? llvm::errs() : llvm::outs());
  if (!compilation->succeeded()) return EXIT_FAILURE;

  writeOutputs(*compilation, options);
  if (options.isVerbose) {
    for (const brcc::sema::Launchable& each : compilation->module.launchable)
      show(fmt::format("compiled kernel {}\n", each.kernel->name), llvm::errs());
    for (const OutputFile& file : compilation->files) show(fmt::format("wrote {}\n", file.path), llvm::errs());
  }
  // The process is about to end, and freeing the trees node by node would add 3%.
  llvm::BuryPointer(std::move(compilation));
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  brcc::system::tuneHeapForShortRun();
  try {
    const std::vector<std::string> arguments = brcc::system::argumentsOf(argc, argv);
    return run(parseCommandLine(std::vector<std::string_view>(arguments.begin(), arguments.end())));
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& failure) {
    report(failure.what());
  }
  return EXIT_FAILURE;
}
