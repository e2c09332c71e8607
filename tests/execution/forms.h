// Runs a kernel in every form that applies: at -O0 and optimised, in each technique, on the engine of BRT_RUNTIME.
#pragma once

#include <functional>

#include "harness/runner.h"

namespace brcc::execution {

using harness::Data;

/// The kernel is called `k`. `verify` gets the arguments after each run.
void runEachForm(const std::string& source, const std::vector<Data>& arguments,
                 const std::function<void(const std::vector<Data>&)>& verify, std::string_view flags = "",
                 bool scans = false);

/// Likewise on `check`. The engines that compile take only the optimised kernel, in the runtime's choice of technique
/// and, for a scan, in groups.
void runCheapForms(const std::string& source, const std::vector<Data>& arguments,
                   const std::function<void(const std::vector<Data>&)>& verify, bool scans = false);

}  // namespace brcc::execution
