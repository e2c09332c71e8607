#include "runtime/stanford/failures.h"

#include <cstdio>
#include <utility>

namespace brcc::stanford {

void tell(std::string_view message) {
  thread_local std::size_t lastHash = 0;
  const std::size_t hash = std::hash<std::string_view>()(message);
  if (std::exchange(lastHash, hash) != hash) std::fputs(fmt::format("brook: error: {}", message).c_str(), stderr);
}

void tellErrorsOf(const brook::StreamData& stream) {
  const brook::BRerror code = stream.error();
  if (code == brook::BR_NO_ERROR) return;
  const std::string_view log = stream.errorLog();
  if (code != brook::BR_ERROR_WARNING) tell(log);
  if (const auto parent = stream.impl()->parent()) tellErrorsOf(*parent);
}

}  // namespace brcc::stanford
