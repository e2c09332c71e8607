#include "runtime/engines/cpu/linker.h"

#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif
#if LLVM_VERSION_MAJOR >= 20
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#endif

#include <atomic>

#include "core/system/system.h"
#include "runtime/device/device.h"
#include "runtime/device/fork.h"

namespace brcc::cpu {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw device::Error("cannot load a compiled kernel: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

/// Finds SLEEF and the C library as this module sees them; they need not be visible to the whole process.
class ModuleSymbols : public orc::DefinitionGenerator {
public:
  llvm::Error tryToGenerate(orc::LookupState& /*state*/, orc::LookupKind /*kind*/, orc::JITDylib& library,
                            orc::JITDylibLookupFlags /*flags*/, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      if (void* address = system::findFunction((*name).str().c_str())) {
        found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      }
    }
    return found.empty() ? llvm::Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }
};

struct Session {
  orc::ExecutionSession session{checked(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{session};
  std::atomic<std::uint64_t> libraries = 0;
};

}  // namespace

LinkedCode link(std::string_view object) {
  // Asked first, since LLVM's error does not name the cause.
  if (!system::canMakeMemoryExecutable()) {
    throw device::Error(
        "the system does not let this process make memory executable, which the cpu engine needs; "
        "allow that (see SELinux's execmem and systemd's MemoryDenyWriteExecute), or set BRT_RUNTIME=check");
  }
  // Never destroyed, since kernels may run while the program exits.
  static auto* const shared = new Session;
  orc::JITDylib& library = shared->session.createBareJITDylib(std::to_string(shared->libraries++));
  std::shared_ptr<void> owner(&library, [](orc::JITDylib* unused) {
    const device::ForkDelay delay;
    llvm::consumeError(shared->session.removeJITDylib(*unused));
  });
  library.addGenerator(std::make_unique<ModuleSymbols>());
  check(shared->layer.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  const auto addressOf = [&](const char* name) {
    return checked(shared->session.lookup({&library}, name)).getAddress();
  };
  return {addressOf(entrySymbol).toPtr<EntryPoint>(), *addressOf(needsSymbol).toPtr<const Needs*>(), std::move(owner)};
}

}  // namespace brcc::cpu
