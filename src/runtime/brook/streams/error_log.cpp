#include "runtime/brook/streams/error_log.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "runtime/brook/settings.h"

namespace brcc::runtime {
namespace {

/// Says whether the report is in the list afterwards.
bool remember(Reports& reports, const std::shared_ptr<Report>& report) {
  if (std::ranges::count(reports, report) != 0) return true;
  if (reports.size() >= settings::errorLogSize()) return false;
  reports.push_back(report);
  return true;
}

}  // namespace

Report::Report(brook::BRerror code, std::string_view operation, const std::exception& cause)
    : code_(code), message_(fmt::format("{}: {}\n", operation, cause.what())) {
  if (const auto* failure = dynamic_cast<const Failure*>(&cause)) code_ = failure->code();
  if (const std::string path = settings::logFile(); !path.empty()) std::ofstream(path, std::ios::app) << message_;
}

Report::~Report() {
  if (!isSeen_ && code_ != brook::BR_ERROR_WARNING)
    std::fprintf(stderr, "brook: unchecked error: %s", message_.c_str());
}

void ErrorLog::add(brook::BRerror code, const std::shared_ptr<Report>& report) {
  const std::lock_guard lock(mutex_);
  if (!hasError()) code_ = code;
  if (code == brook::BR_ERROR_WARNING) {
    if (untold_.empty()) untold_.push_back(report);
    return;
  }
  remember(untold_, report);
  if (!remember(pending_, report)) report->markSeen();
}

Reports ErrorLog::pending() const {
  const std::lock_guard lock(mutex_);
  return pending_;
}

brook::BRerror ErrorLog::takeCode() {
  if (code_ == brook::BR_NO_ERROR) return brook::BR_NO_ERROR;
  const std::lock_guard lock(mutex_);
  for (const auto& report : pending_) report->markSeen();
  pending_.clear();
  return code_.exchange(brook::BR_NO_ERROR);
}

const char* ErrorLog::takeText() {
  const std::lock_guard lock(mutex_);
  text_.clear();
  for (const auto& report : untold_) {
    report->markSeen();
    text_ += report->message();
  }
  untold_.clear();
  return text_.c_str();
}

}  // namespace brcc::runtime
