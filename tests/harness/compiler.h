// Compiles text in memory, as the brcc command would a file.
#pragma once

#include <map>

#include "compiler/driver/compile.h"

namespace brcc::harness {

using Headers = std::map<std::string, std::string>;

/// `flags` are separated by spaces. The file is called test.br. The IR is verified after every pass.
std::unique_ptr<driver::Compilation> compile(std::string_view source, std::string_view flags = "",
                                             const Headers& headers = {});

std::string messagesOf(const driver::Compilation& compilation);

/// What the validator says of the shaders; empty if all are valid.
std::string faultsInIl(const driver::Compilation& compilation);

}  // namespace brcc::harness
