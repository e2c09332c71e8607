#include "runtime/brook/calls/kernel_log.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>

#include "core/signature/format.h"
#include "core/support/standard_arithmetic.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/messages.h"

namespace brcc::runtime {
namespace {

namespace log = signature::log;
using signature::FormatPiece;

/// The offset and the size of the domain follow the log.
constexpr std::size_t argumentsAfterLog = 2;

/// The compiler has checked the conversion.
template <class Value>
std::string printed(const FormatPiece& piece, Value value) {
  const std::string conversion = piece.spell(piece.length);
  std::string text(std::snprintf(nullptr, 0, conversion.c_str(), value), ' ');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  // A kernel prints as in the C locale, whichever the host has chosen.
  const std::string_view point = std::localeconv()->decimal_point;
  if (const std::size_t at = text.find(point); std::is_floating_point_v<Value> && at != std::string::npos)
    text.replace(at, point.size(), ".");
  return text;
}

/// Takes the arguments from the front of `words`.
std::string textOf(std::span<const FormatPiece> format, std::span<const std::uint32_t>& words) {
  const auto take = [&] {
    const std::uint32_t word = words.empty() ? 0 : words[0];
    words = words.subspan(!words.empty());
    return word;
  };
  std::string text;
  for (const FormatPiece& piece : format) {
    text += piece.text;
    if (piece.conversion == '%') text += '%';
    if (!piece.isInteger() && !piece.isReal()) continue;
    const std::uint32_t low = take();
    if (piece.takesTwoWords()) {
      const unsigned long long bits = std::uint64_t{take()} << 32 | low;
      text += piece.isReal() ? printed(piece, std::bit_cast<double>(bits)) : printed(piece, bits);
    } else {
      text += piece.isReal() ? printed(piece, std::bit_cast<float>(low)) : printed(piece, low);
    }
  }
  return text;
}

struct Printed {
  std::uint32_t thread;
  std::string text;
};

/// In the order of the threads, and within a thread in that of its calls.
std::vector<Printed> printedIn(std::span<const std::uint32_t> part, const signature::Messages& messages) {
  std::vector<Printed> records;
  for (auto rest = part; rest.size() >= log::recordHead && part.size() - rest.size() < log::capacity;) {
    const std::uint32_t thread = rest[0], message = rest[1];
    rest = rest.subspan(log::recordHead);
    records.push_back({thread, textOf(signature::parseFormat(messages.at(message).text), rest)});
  }
  std::ranges::stable_sort(records, {}, &Printed::thread);
  return records;
}

}  // namespace

std::uint32_t KernelLog::wordsFor(const signature::Messages& messages) {
  const bool prints = std::ranges::any_of(messages, [](const auto& entry) { return !entry.second.isAssertion; });
  return log::headerWords(messages) + (prints ? log::parts * log::partWords : 0);
}

brook::StreamData KernelLog::emptyLog(BaseDevice& device, const signature::Messages& messages) {
  // Clearing its megabytes of records would take far longer than most calls, and only those that were written are read.
  brook::StreamData made = makeStream(device, ElementType(brook::BR_FORMAT_UINT_1), 1, {wordsFor(messages), 1, 1, 1},
                                      Storage::Kind::Scratch);
  constexpr std::uint32_t zero = 0;
  fill(made.impl()->region().part({}, {log::headerWords(messages), 1, 1, 1}), &zero);
  return made;
}

KernelLog::KernelLog(Call& call, const brook::StreamData& log)
    : kernelName_(call.descriptor().kernelName()),
      messages_(call.descriptor().messages),
      wasSilent_(call.descriptor().wasSilent),
      log_(log) {
  call.insertScatter(log_.impl(), argumentsAfterLog);
}

Argument* KernelLog::argumentOf(Call& call) {
  return call.descriptor().messages.empty() ? nullptr : &call.arguments().last(argumentsAfterLog + 1).front();
}

KernelLog::Words KernelLog::download(std::uint32_t first, std::uint32_t count) const {
  Words words(count);
  const Region part = log_.impl()->region().part({first}, {count, 1, 1, 1});
  startDownload(part, words.data());
  finishIntact(*part.storage);
  return words;
}

void KernelLog::report(Call& call, const Box& domain) const {
  const Words header = download(0, log::headerWords(messages_));
  print(std::span(header).first<log::parts>());
  reportFailures(call, header, domain);
}

void KernelLog::print(std::span<const std::uint32_t, log::parts> counts) const {
  const bool isSilent = std::ranges::max(counts) == 0;
  wasSilent_->store(isSilent);
  if (isSilent) return;
  constexpr std::size_t mostBytes = 1 << 20;
  const StandardArithmetic arithmetic;
  std::string text;
  bool isComplete = true;
  for (std::uint32_t part = 0; part < log::parts && isComplete; ++part) {
    if (counts[part] == 0) continue;
    // A part that overflowed has some of its threads' records, and which is up to chance. That is better than nothing.
    const bool hasOverflowed = counts[part] > log::capacity;
    isComplete = !hasOverflowed;
    if (hasOverflowed && text.size() >= mostBytes / 16) break;
    const Words words =
        download(log::headerWords(messages_) + part * log::partWords, std::min(counts[part], log::partWords));
    for (const Printed& record : printedIn(words, messages_)) {
      if (text.size() + record.text.size() > mostBytes) {
        isComplete = false;
        break;
      }
      text += record.text;
    }
  }
  if (!text.empty()) device::say(device::Message::Printed, text);
  if (!isComplete) note("printf gave more than a call can print, so the rest is dropped");
}

void KernelLog::note(std::string_view text) const {
  device::say(device::Message::Report, fmt::format("kernel '{}': note: {}\n", kernelName_, text));
}

void KernelLog::reportFailures(Call& call, const Words& header, const Box& domain) const {
  std::multimap<std::uint32_t, std::string_view> byThread;
  for (const auto& [number, message] : messages_)
    if (const std::uint32_t word = header[log::parts + number]; word != 0) byThread.emplace(~word, message.text);
  if (byThread.empty()) return;

  const auto isResult = [&](const Argument& argument) {
    return argument.isWritten() && argument.stream != log_.impl();
  };
  const bool hasResults = std::ranges::any_of(call.arguments(), isResult);
  unsigned rank = maxRank;
  while (rank > 1 && domain.offset[rank - 1] + domain.size[rank - 1] == 1) --rank;
  for (const auto& [thread, text] : byThread) {
    const Extent position = sum(domain.offset, positionOf(thread, domain.size));
    const auto report = call.reportOf(Failure(brook::BR_ERROR_KERNEL, "{}, first at {}", text, toText(position, rank)));
    for (const Argument& argument : call.arguments())
      if (hasResults ? isResult(argument) : argument.role == Role::Input) argument.stream->fail(report->code(), report);
  }
}

void HostLog::append(std::uint32_t thread, std::uint32_t message, std::span<const std::uint32_t> arguments) const {
  const unsigned part = std::bit_width(thread);
  const std::uint32_t place = words_[part];
  words_[part] = std::min<std::uint32_t>(place + log::recordHead + arguments.size(), log::full);
  if (place >= log::capacity) return;
  std::uint32_t* record = words_ + log::headerWords(messages_) + part * log::partWords + place;
  record[0] = thread;
  record[1] = message;
  std::ranges::copy(arguments, record + log::recordHead);
}

void HostLog::noteFailure(std::uint32_t thread, std::uint32_t message) const {
  words_[log::parts + message] = std::max(words_[log::parts + message], ~thread);
}

}  // namespace brcc::runtime
