// The BRT_* variables, apart from those that choose a device. None is read on the path of an ordinary launch.
#pragma once

#include <optional>
#include <string>

#include "runtime/fusion/fusion.h"

namespace brcc::runtime::settings {

bool permitsAliasing();
bool permitsResizing();
/// Null if every call is to run by itself.
std::optional<fusion::Mode> fusionMode();
/// How many messages a stream keeps; at least 1.
std::size_t errorLogSize();
/// Where every error is also written; empty for nowhere.
std::string logFile();

}  // namespace brcc::runtime::settings
