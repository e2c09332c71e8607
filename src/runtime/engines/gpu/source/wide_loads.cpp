#include "runtime/engines/gpu/source/wide_loads.h"

#include <algorithm>
#include <bit>
#include <map>

#include "core/ir/editor.h"
#include "runtime/lift/analyses/indices.h"
#include "runtime/lift/analyses/runs.h"
#include "runtime/lift/analyses/shapes.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::gpu {
namespace {

using namespace ir;
using lift::Memory;

constexpr unsigned wordBytes = 4;
/// Buffers are allocated in whole vectors of this size.
constexpr unsigned maxVectorBytes = 16;
/// A shorter run saves no more than the load that it may add.
constexpr std::uint32_t minRunLength = 4;

/// By value: whether it is made from what a load gave.
std::vector<bool> findLoadedValues(const Function& function) {
  std::vector<bool> isLoaded(function.insts.size()), holdsLoaded(function.variables.size());
  for (bool changed = true; std::exchange(changed, false);) {
    function.walk(Function::entry, [&](Value value) {
      const Inst& inst = function[value];
      isLoaded[value] = lift::namesMemory(inst.op) || (inst.op == Op::Get && holdsLoaded[inst.imm]) ||
                        std::ranges::any_of(inst.operands(), [&](Value operand) { return isLoaded[operand]; });
      if (inst.op == Op::Set && isLoaded[value] && !holdsLoaded[inst.imm]) holdsLoaded[inst.imm] = changed = true;
    });
  }
  return isLoaded;
}

class Widener {
public:
  explicit Widener(lift::Kernel& kernel) : kernel_(kernel), e_(kernel.function), f_(kernel.function) {}

  bool findRuns() {
    runs_ = lift::findRuns(
        kernel_,
        [&](const Inst& first, std::uint32_t length) {
          const unsigned bytes = kernel_.memories[first.imm].format.bytes();
          return std::has_single_bit(bytes) && bytes < maxVectorBytes && length >= minRunLength &&
                 isSpreadOut(first.args[0]);
        },
        true);
    return !runs_.empty();
  }

  void run() {
    if (!findRuns()) return;
    rebuild(Function::entry);
    lift::tidy(kernel_, "widen-loads");
  }

private:
  /// Whether neighbouring threads read runs that do not overlap. Runs whose starts are looked up, as the rows of a
  /// sparse matrix are, tend to be short and to share lines, or else long in only a few threads; shifting them costs
  /// more.
  bool isSpreadOut(Value index) {
    if (!shapes_) {
      shapes_ = lift::findShapes(kernel_, lift::Axis::Columns, 1);
      isLoaded_ = findLoadedValues(f_);
    }
    if (isLoaded_[index]) return false;
    const lift::Shape shape = (*shapes_)[index];
    return shape.isVarying || std::abs(shape.stride) >= static_cast<std::int32_t>(minRunLength);
  }

  std::size_t vectorsOf(Memory memory, unsigned lanes) {
    memory.format = {device::Channel::Word, static_cast<std::uint8_t>(lanes)};
    const auto known = std::ranges::find_if(kernel_.memories, [&](const Memory& other) {
      return other.space == memory.space && other.number == memory.number && other.format == memory.format;
    });
    const std::size_t number = known - kernel_.memories.begin();
    if (known == kernel_.memories.end()) kernel_.memories.push_back(memory);
    return number;
  }

  Value hasBit(Value value, unsigned bit) { return e_.op(Op::INe, e_.op(Op::And, value, e_.i32(bit)), e_.i32(0)); }

  std::vector<Value> loadWords(const Memory& memory, Value first, std::uint32_t length) {
    const unsigned elementBytes = memory.format.bytes(), runBytes = length * elementBytes;
    const unsigned vectorBytes = std::min(std::bit_floor(runBytes), maxVectorBytes), lanes = vectorBytes / wordBytes;
    const unsigned perVector = vectorBytes / elementBytes, vectors = (runBytes + vectorBytes - 1) / vectorBytes;
    const std::size_t source = vectorsOf(memory, lanes);
    const Value start = e_.op(Op::UShr, first, e_.i32(std::countr_zero(perVector)));
    const Value skipped = e_.op(Op::IMul, e_.op(Op::And, first, e_.i32(perVector - 1)), e_.i32(elementBytes));
    const Value overhangs = e_.op(Op::ULt, e_.i32(vectors * vectorBytes - runBytes), skipped);

    std::vector<Value> words;
    for (unsigned i = 0; i <= vectors; ++i) {
      const Value index = e_.op(Op::IAdd, start, e_.i32(i)), isNeeded = i < vectors ? e_.boolean(true) : overhangs;
      for (unsigned lane = 0; lane < lanes; ++lane)
        words.push_back(e_.access(memory.isScattered() ? Op::Load : Op::Fetch, source, lane, index, isNeeded));
    }
    for (unsigned step = lanes / 2; step * wordBytes >= std::max(elementBytes, wordBytes); step /= 2) {
      const Value moves = hasBit(skipped, step * wordBytes);
      for (std::size_t i = 0; i + step < words.size(); ++i)
        words[i] = e_.op(Op::Select, moves, words[i + step], words[i]);
    }
    if (elementBytes < wordBytes)
      shiftDown(words, e_.op(Op::IMul, e_.op(Op::And, skipped, e_.i32(wordBytes - 1)), e_.i32(8)));
    return words;
  }

  /// By less than a word.
  void shiftDown(std::vector<Value>& words, Value bits) {
    const Value rest = e_.op(Op::ISub, e_.i32(31), bits);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      const Value high = e_.op(Op::Shl, e_.op(Op::Shl, words[i + 1], e_.i32(1)), rest);
      words[i] = e_.op(Op::Or, e_.op(Op::UShr, words[i], bits), high);
    }
  }

  Value extract(const Inst load, lift::PlaceInRun place) {
    const Memory memory = kernel_.memories[load.imm];
    std::vector<Value>& words = wordsOfRuns_[place.run];
    if (words.empty()) words = loadWords(memory, e_.op(Op::ISub, load.args[0], e_.i32(place.element)), place.length);
    const unsigned bytes = memory.format.channelBytes(),
                   byte = place.element * memory.format.bytes() + load.lane * bytes;
    const Value word = words[byte / wordBytes];
    if (bytes == wordBytes) return word;
    const bool isSigned =
        memory.format.channel == device::Channel::Int8 || memory.format.channel == device::Channel::Int16;
    const Value top = e_.op(Op::Shl, word, e_.i32(8 * (wordBytes - bytes - byte % wordBytes)));
    return e_.op(isSigned ? Op::SShr : Op::UShr, top, e_.i32(8 * (wordBytes - bytes)));
  }

  void rebuild(BlockId block) {
    for (const Value value : std::exchange(f_.blocks[block], {})) {
      for (unsigned i = 0; i < f_[value].blockCount(); ++i) rebuild(f_[value].imm + i);
      e_.appendTo(block);
      if (const auto place = runs_.find(value); place != runs_.end()) {
        const Value extracted = extract(f_[value], place->second);
        f_[value] = lift::copyOf(f_, extracted);
      }
      f_.blocks[block].push_back(value);
    }
  }

  lift::Kernel& kernel_;
  Editor e_;
  Function& f_;
  std::optional<lift::Shapes> shapes_;
  std::vector<bool> isLoaded_;
  lift::Runs runs_;
  std::map<std::uint32_t, std::vector<Value>> wordsOfRuns_;  ///< From the first byte on, once they are loaded.
};

}  // namespace

void widenLoads(lift::Kernel& kernel) { Widener(kernel).run(); }

bool hasLoadsToWiden(lift::Kernel& kernel) { return Widener(kernel).findRuns(); }

}  // namespace brcc::gpu
