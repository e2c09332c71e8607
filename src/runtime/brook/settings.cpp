#include "runtime/brook/settings.h"

#include <algorithm>
#include <cstdlib>

namespace brcc::runtime::settings {
namespace {

std::string variable(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

bool isOn(const char* name) { return variable(name, "0") != "0"; }

}  // namespace

bool permitsAliasing() { return isOn("BRT_PERMIT_READ_WRITE_ALIASING"); }

bool permitsResizing() { return !isOn("BRT_DISABLE_STREAM_RESIZE"); }

std::optional<fusion::Mode> fusionMode() {
  const std::string setting = variable("BRT_FUSION");
  if (setting == "0") return std::nullopt;
  return setting == "always" ? fusion::Mode::Always : fusion::Mode::WherePaying;
}

std::size_t errorLogSize() {
  return std::max(1L, std::strtol(variable("BRT_ERROR_LOG_SIZE", "5").c_str(), nullptr, 10));
}

std::string logFile() {
  if (!isOn("BRT_LOG_LEVEL")) return variable("BRT_LOG_FILE");
  const std::string inFolder = variable("BRT_LOG_PATH", ".") + '/' + variable("BRT_LOG_PREFIX", "brook") + ".log";
  return variable("BRT_LOG_FILE", inFolder.c_str());
}

}  // namespace brcc::runtime::settings
