#include "runtime/engines/cpu/codegen/compiler.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "runtime/engines/cpu/codegen/entry_point.h"
#include "runtime/engines/cpu/codegen/miscompiles.h"
#include "runtime/engines/cpu/codegen/pipeline.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {
namespace {

/// How LLVM's functions take a target triple.
using Triple = std::conditional_t<LLVM_VERSION_MAJOR >= 21, llvm::Triple, std::string>;

std::unique_ptr<llvm::TargetMachine> machineFor(const Target& target, const Triple& triple, bool isQuick) {
  std::string error;
  const llvm::Target* backEnd = llvm::TargetRegistry::lookupTarget(triple, error);
  if (backEnd == nullptr) throw device::Error(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      backEnd->createTargetMachine(triple, target.processor, "", options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                   isQuick ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default));
}

/// LLVM would end the user's program. Unwinding through it leaks what it was working on, and no more.
void throwError(void* /*data*/, const char* reason, bool /*wantsDiagnostics*/) {
  const std::string text = reason;
  throw device::Error("LLVM failed on this kernel: " + text.substr(0, text.find('\n')));
}

void setOption(const char* name, const char* value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option != nullptr) option->addOccurrence(0, name, value);
}

void tuneBackEnd() {
  // LLVM would move a stencil's arithmetic below all its loads, each of which ends a block, and spill what they loaded.
  setOption("disable-machine-sink", "true");
  // It would also turn the maximum of what a loop loads into a branch, which no processor can predict.
  setOption("x86-cmov-converter", "false");
}

}  // namespace

void setUpLlvm() {
  [[maybe_unused]] static const bool isDone = [] {
    llvm::install_fatal_error_handler(throwError);
    tuneBackEnd();
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    return true;
  }();
}

const std::string& hostProcessor() {
  static const std::string name = llvm::sys::getHostCPUName().str();
  return name;
}

std::string compile(const lift::Kernel& kernel, const lift::Kernel* border, const Target& target, Layout layout) {
  setUpLlvm();
  const std::string& processor = hostProcessor();
  const Triple triple(llvm::sys::getProcessTriple());
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(target, triple, layout.isQuick);
  llvm::LLVMContext context;
  llvm::Module module("kernel", context);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  emitEntryPoint(module, kernel, border, target, layout);

  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setDoesNotThrow();
    function.addFnAttr("tune-cpu", processor);
    function.addFnAttr("prefer-vector-width", std::to_string(32 * target.lanes));
    std::string fault;
    if (llvm::raw_string_ostream stream(fault); llvm::verifyFunction(function, &stream)) {
      throw device::Error("the cpu engine made invalid code for this kernel: " + fault);
    }
    if (!layout.isQuick) optimize(function);
    avoidMiscompiles(function, target);
  }

  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return {object.begin(), object.end()};
}

}  // namespace brcc::cpu
