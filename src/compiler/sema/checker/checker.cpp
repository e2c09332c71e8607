#include "compiler/sema/check.h"

#include "compiler/sema/checker/checker.h"
#include "compiler/sema/passes.h"

namespace brcc::sema {

Module check(syntax::Outline& outline, std::span<const syntax::Item* const> hostItems, const Options& options,
             Diagnostics& diagnostics) {
  Module module = Checker(outline, options, diagnostics).run(hostItems);
  keepPositionsExact(module);
  for (Function& function : module.functions) {
    if (!function.use->isValid || !function.use->isForKernels) continue;
    checkAssignments(function, diagnostics);
    checkEffects(function, diagnostics);
    layOutSharedMemory(function, options, diagnostics);
    if (function.use->item->kind != syntax::ItemKind::Kernel) continue;
    const auto launchable = checkLaunchable(function, diagnostics);
    if (!launchable) continue;
    checkUpdates(function, diagnostics);
    // The host knows a kernel by its name alone.
    const auto nameOf = [](const Launchable& other) { return other.kernel->name; };
    if (const auto other = std::ranges::find(module.launchable, function.name, nameOf);
        other != module.launchable.end())
      diagnostics.report<Diag::Redefinition>(function.range, function.name)
          .note(other->kernel->range, "the other definition is here");
    module.launchable.push_back(*launchable);
  }
  for (const Function& prototype : module.prototypes) {
    Diagnostics ignored;
    if (prototype.use->isValid && checkLaunchable(prototype, ignored)) module.declared.push_back(&prototype);
  }
  // Functions are checked on first use.
  std::ranges::sort(module.launchable, {}, [](const Launchable& each) { return each.kernel->use->item; });
  return module;
}

}  // namespace brcc::sema
