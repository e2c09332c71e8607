// The commands of brook-il. Each returns the exit status, or throws an exception whose message is for the user.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/il/program.h"
#include "core/support/target.h"

namespace brcc::tool {

using Arguments = std::span<const std::string_view>;

int check(Arguments arguments);
int run(Arguments arguments);
int translate(Arguments arguments);
int listDevices(Arguments arguments);

std::string readFile(std::string_view path);

/// Prints what is wrong with the text of the file at `path`, and returns its program if it is valid.
std::optional<il::Program> readReporting(std::string_view path, std::string_view text,
                                         std::optional<Target> target = {});

}  // namespace brcc::tool
