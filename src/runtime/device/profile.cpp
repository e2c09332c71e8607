#include "runtime/device/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/system/system.h"
#include "runtime/device/fork.h"

namespace brcc::profile {
namespace {

thread_local const Call* innermostCall = nullptr;

std::string_view setting() {
  const char* value = std::getenv("BRT_PROFILE");
  return value != nullptr && std::string_view(value) != "0" ? value : "";
}

double millisecondsOf(Clock::duration time) { return std::chrono::duration<double, std::milli>(time).count(); }
double microsecondsOf(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

enum class Remark : std::uint8_t { SlowPath, Fusion };

/// Where the events go. One thread at a time calls it.
class Sink {
public:
  virtual ~Sink() = default;
  virtual void add(Activity activity, std::string_view name, Clock::time_point start, Clock::duration time,
                   std::uint64_t bytes) = 0;
  virtual void addRemark(Remark kind, std::string_view name, std::string_view reason) = 0;
  virtual void finish() = 0;
};

class Table final : public Sink {
public:
  void add(Activity activity, std::string_view name, Clock::time_point, Clock::duration time,
           std::uint64_t bytes) override {
    Row& row = (activity == Activity::Transfer ? transfers_ : kernels_)[std::string(name)];
    row.bytes += bytes;
    switch (activity) {
      case Activity::Call: ++row.calls; break;
      case Activity::Compilation: row.compiling += time; break;
      case Activity::Launch:
      case Activity::Transfer: ++row.runs; row.running += time;
    }
  }

  void addRemark(Remark kind, std::string_view name, std::string_view reason) override {
    ++(kind == Remark::SlowPath ? slowPaths_ : fusions_)[fmt::format("{}: {}", name, reason)];
  }

  void finish() override { std::fputs(("brook: profile\n" + toText()).c_str(), stderr); }

  std::string toText() const {
    std::string text;
    text += fmt::format("\n{:24} {:>9} {:>9} {:>11} {:>11} {:>8} {:>11}\n", "Kernel", "Calls", "Launches", "Time ms",
                        "MB", "GB/s", "Compile ms");
    for (const auto& [name, row] : longestFirst(kernels_)) {
      text += fmt::format("{:24} {:9} {:9} {} {:11.3f}\n", name, row.calls, row.runs, row.figures(),
                          millisecondsOf(row.compiling));
    }
    text += fmt::format("\n{:34} {:>9} {:>11} {:>11} {:>8}\n", "Transfer", "Count", "Time ms", "MB", "GB/s");
    for (const auto& [name, row] : longestFirst(transfers_))
      text += fmt::format("{:34} {:9} {}\n", name, row.runs, row.figures());
    text += slowPaths_.empty() ? "\nNo slow path was taken.\n" : listOf("Slow path", slowPaths_);
    if (!fusions_.empty()) text += listOf("Fusion", fusions_);
    return text;
  }

private:
  struct Row {
    std::uint64_t calls = 0, runs = 0, bytes = 0;
    Clock::duration running{}, compiling{};

    std::string figures() const {
      const double time = millisecondsOf(running), megabytes = static_cast<double>(bytes) / 1e6;
      return fmt::format("{:11.3f} {:11.3f} {:8.1f}", time, megabytes, time != 0 ? megabytes / time : 0);
    }
  };
  using Rows = std::map<std::string, Row>;
  using Counts = std::map<std::string, std::uint64_t>;

  static std::string listOf(std::string_view title, const Counts& counts) {
    std::string text = fmt::format("\n{:>9}  {}\n", "Times", title);
    for (const auto& [remark, count] : counts) text += fmt::format("{:9}  {}\n", count, remark);
    return text;
  }

  static std::vector<std::pair<std::string, Row>> longestFirst(const Rows& rows) {
    std::vector<std::pair<std::string, Row>> sorted(rows.begin(), rows.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& named) { return named.second.running; });
    return sorted;
  }

  Rows kernels_, transfers_;
  Counts slowPaths_, fusions_;
};

/// Never writes over a trace, which may be that of another process of the same job. One that is in the way becomes
/// `NAME.1.json`, `NAME.2.json` and so on; its writer, if it is still running, goes on in that.
std::FILE* createTrace(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (unsigned number = 1;; ++number) {
    if (std::FILE* file = system::createNewFile(path); file != nullptr || errno != EEXIST) return file;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) return std::fopen(path.c_str(), "w");

    const fs::path aside =
        fs::path(path).replace_extension(std::to_string(number)).concat(fs::path(path).extension().native());
    std::FILE* reserved = system::createNewFile(aside);
    if (reserved == nullptr && errno != EEXIST) return nullptr;
    if (reserved == nullptr) continue;
    std::fclose(reserved);
    fs::rename(path, aside, error);
    // Another process has just moved it, or the system does not move a file that is open.
    if (error) return std::fopen(aside.string().c_str(), "w");
  }
}

/// Chrome's array of events. They are written as they come, so a long run needs no memory for them.
class Trace final : public Sink {
public:
  explicit Trace(std::string path) : path_(std::move(path)), file_(createTrace(path_)) {
    if (file_ == nullptr) complain();
  }

  void add(Activity activity, std::string_view name, Clock::time_point start, Clock::duration time,
           std::uint64_t bytes) override {
    constexpr std::array categories{"call", "launch", "compile", "transfer"};
    write(name, categories[static_cast<int>(activity)], start,
          fmt::format(R"("ph":"X","dur":{:.3f},"args":{{"bytes":{}}})", microsecondsOf(time), bytes));
  }

  void addRemark(Remark kind, std::string_view name, std::string_view reason) override {
    write(name, kind == Remark::SlowPath ? "slow path" : "fusion", Clock::now(),
          fmt::format(R"("ph":"i","args":{{"reason":{}}})", quoted(reason)));
  }

  void finish() override {
    pending_ += "\n]\n";
    flush();
    if (file_ != nullptr) std::fclose(file_);
  }

private:
  static std::string quoted(std::string_view text) {
    std::string json = "\"";
    for (const unsigned char c : text)
      json += c < ' ' || c > '~' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", c) : std::string(1, c);
    return json + '"';
  }

  void write(std::string_view name, std::string_view category, Clock::time_point time, std::string_view rest) {
    constexpr std::size_t flushedBytes = 64 << 10;
    pending_ +=
        fmt::format(R"({}{{"name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},{}}})", separator_, quoted(name),
                    category, system::processId(), system::threadId(), microsecondsOf(time.time_since_epoch()), rest);
    separator_ = ",\n";
    if (pending_.size() >= flushedBytes) flush();
  }

  /// Nothing is left in the file's own buffer, which a forked child would write again.
  void flush() {
    if (file_ != nullptr && (std::fputs(pending_.c_str(), file_) == EOF || std::fflush(file_) != 0)) {
      complain();
      std::fclose(std::exchange(file_, nullptr));
    }
    pending_.clear();
  }

  void complain() const {
    std::fprintf(stderr, "brook: BRT_PROFILE: cannot write '%s': %s\n", path_.c_str(), std::strerror(errno));
  }

  std::string path_;
  std::FILE* file_;
  std::string pending_ = "[";
  std::string_view separator_ = "\n";
};

/// The profile is the parent's, and ends with the exit. It is never destroyed, since other threads may still be
/// working.
struct Sinks {
  static Sinks& instance() {
    static auto* const sinks = new Sinks;
    return *sinks;
  }

  std::mutex mutex;
  Sink* forRun = nullptr;
  bool isFinished = false;
  std::list<Table> tables;
};

std::atomic<unsigned> openTables = 0;

bool isOnForRun() {
  static const bool isSet = !setting().empty();
  return isSet;
}

void withSink(const std::function<void(Sink&)>& use) {
  if (device::ForkDelay::isInChild()) return;
  Sinks& sinks = Sinks::instance();
  const std::lock_guard lock(sinks.mutex);
  for (Table& table : sinks.tables) use(table);
  if (!isOnForRun()) return;
  if (sinks.forRun == nullptr) {
    sinks.forRun = setting() == "1" ? static_cast<Sink*>(new Table) : new Trace(std::string(setting()));
    std::atexit([] {
      if (device::ForkDelay::isInChild()) return;
      const std::lock_guard lockAtExit(Sinks::instance().mutex);
      Sinks::instance().isFinished = true;
      Sinks::instance().forRun->finish();
    });
  }
  if (!sinks.isFinished) use(*sinks.forRun);
}

}  // namespace

bool isOn() { return isOnForRun() || openTables.load(std::memory_order_relaxed) != 0; }

void beginTable() {
  const std::lock_guard lock(Sinks::instance().mutex);
  Sinks::instance().tables.emplace_back();
  ++openTables;
}

std::string endTable() {
  const std::lock_guard lock(Sinks::instance().mutex);
  std::string text = Sinks::instance().tables.back().toText();
  Sinks::instance().tables.pop_back();
  --openTables;
  return text;
}

void record(Activity activity, std::string_view name, Clock::time_point start, std::uint64_t bytes) {
  const Clock::duration time = Clock::now() - start;
  withSink([&](Sink& sink) { sink.add(activity, name, start, time, bytes); });
}

void recordSlowPath(std::string_view name, std::string_view reason) {
  withSink([&](Sink& sink) { sink.addRemark(Remark::SlowPath, name, reason); });
}

void recordFusion(std::string_view kernels, std::string_view outcome) {
  withSink([&](Sink& sink) { sink.addRemark(Remark::Fusion, kernels, outcome); });
}

Call::Call(std::string name) : name_(std::move(name)), outer_(std::exchange(innermostCall, this)) {}

Call::~Call() {
  innermostCall = outer_;
  record(Activity::Call, name_, start_);
}

const Call* Call::current() { return innermostCall; }

}  // namespace brcc::profile
