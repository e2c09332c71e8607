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

}  // namespace brcc::execution
