#include "runtime/engines/cpu/atomics.h"

#include <bit>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <functional>

#include "core/support/standard_arithmetic.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cpu/host_buffer.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

using ir::AtomicKind;

// In nanoseconds: a locked instruction, and to clear and then fold a word of a copy.
constexpr float lockTime = 6, copyTime = 0.5F;
constexpr float usualIterations = 4;
/// A copy is folded into the stream after this many threads, so that a long sum of floats keeps its small terms.
constexpr float threadsInCopy = 1 << 16;
constexpr std::uint64_t longestSample = 256;

bool meet(const MemoryBounds& a, const MemoryBounds& b) { return a.begin < b.end && b.begin < a.end; }

struct Turns {
  device::ForkSafeMutex mutex;
  std::condition_variable_any ended;
  std::vector<const llvm::SmallVector<MemoryBounds>*> memories;
};

/// Never destroyed, since launches may outlive it. Their threads are not in a forked child.
Turns& turns = []() -> Turns& {
  static auto* const all = new Turns;
  system::onFork(nullptr, nullptr, [] { std::construct_at(all); });
  return *all;
}();

/// The identities of 64 bits, 0 and -0, have the high word of those of 32.
std::uint64_t identityBits(AtomicKind kind, bool isWide) {
  return std::uint64_t{*identityOf(kind)} << (isWide ? 32 : 0);
}

/// A word that no thread has changed is left alone, since it may lie between the elements of a view, and be another
/// field or another thread's. It goes in blocks of a fixed length, which any compiler makes vectors of.
template <class T>
void foldAs(std::byte* target, const std::byte* copy, std::size_t bytes, std::uint64_t identity, auto fold) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  const auto foldWord = [&](T* total, Bits term) { *total = fold(*total, std::bit_cast<T>(term)); };
  constexpr std::size_t length = 8;
  for (std::size_t done = 0; done < bytes; done += length * sizeof(T)) {
    std::array<Bits, length> terms;
    terms.fill(static_cast<Bits>(identity));
    bytes - done >= sizeof terms ? std::memcpy(terms.data(), copy + done, sizeof terms)
                                 : std::memcpy(terms.data(), copy + done, bytes - done);
    unsigned unchanged = 0;
    for (const Bits term : terms) unchanged += term == static_cast<Bits>(identity);
    T *totals = reinterpret_cast<T*>(target + done), spare{};
    if (unchanged == 0) {
      for (std::size_t i = 0; i < length; ++i) foldWord(totals + i, terms[i]);
    } else if (unchanged != length) {
      // A branch for each word would be mispredicted.
      for (std::size_t i = 0; i < length; ++i) {
        const std::array<T*, 2> places{totals + i, &spare};
        foldWord(places[terms[i] == static_cast<Bits>(identity)], terms[i]);
      }
    }
  }
}

void foldInto(std::byte* target, const std::byte* copy, std::size_t bytes, AtomicKind kind, bool isWide) {
  const StandardArithmetic arithmetic;
  const auto as = [&]<class T>(T /*type*/, auto fold) {
    foldAs<T>(target, copy, bytes, identityBits(kind, isWide), fold);
  };
  if (isWide) return kind == AtomicKind::FAdd ? as(double(), std::plus()) : as(std::uint64_t(), std::plus());
  switch (kind) {
    case AtomicKind::Add: return as(std::uint32_t(), std::plus());
    case AtomicKind::And: return as(std::uint32_t(), std::bit_and());
    case AtomicKind::Or: return as(std::uint32_t(), std::bit_or());
    case AtomicKind::Xor: return as(std::uint32_t(), std::bit_xor());
    case AtomicKind::SMin: return as(std::int32_t(), std::ranges::min);
    case AtomicKind::SMax: return as(std::int32_t(), std::ranges::max);
    case AtomicKind::UMin: return as(std::uint32_t(), std::ranges::min);
    case AtomicKind::UMax: return as(std::uint32_t(), std::ranges::max);
    case AtomicKind::FAdd: return as(float(), std::plus());
    case AtomicKind::Exchange:
    case AtomicKind::CompareExchange: break;
  }
}

std::size_t bytesOf(const MemoryBounds& bounds) { return bounds.end - bounds.begin; }

}  // namespace

Atomics::Atomics(const lift::Kernel& kernel) {
  const ir::Function& f = kernel.function;
  std::vector<bool> isUsed(f.insts.size()), isAccessed(kernel.memories.size());
  f.walk(ir::Function::entry, [&](ir::Value value) {
    for (const ir::Value operand : f[value].operands()) isUsed[operand] = true;
    if (lift::isAccess(f[value].op)) isAccessed[f[value].imm] = true;
  });
  const auto visit = [&](const auto& self, ir::BlockId block, float times) -> void {
    for (const ir::Value value : f.blocks[block]) {
      const ir::Inst& inst = f[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i)
        self(self, inst.imm + i, inst.op == ir::Op::Loop ? times * usualIterations : times);
      if (inst.op != ir::Op::Atomic || !kernel.memories[inst.imm].isScattered()) continue;
      const auto kind = static_cast<AtomicKind>(inst.lane);
      auto target = std::ranges::find(targets_, inst.imm, &Target::memory);
      if (target == targets_.end()) target = targets_.insert(target, {inst.imm, kind, value, isWide(inst.type)});
      target->isAccumulator &= kind == target->kind && isWide(inst.type) == target->isWide && identityOf(kind) &&
                               !isUsed[value] && !isAccessed[inst.imm];
      eachThread_ += times;
    }
  };
  visit(visit, ir::Function::entry, 1);
}

ir::Value Atomics::firstLocked() const {
  return isEmpty() ? ir::noValue : std::ranges::min(targets_, {}, &Target::isAccumulator).first;
}

Atomics::Turn::Turn(const Atomics& atomics, const Run& run) {
  for (const Target& target : atomics.targets_) memories_.push_back(run.memories()[target.memory]);
  if (memories_.empty()) return;
  const auto conflicts = [&](const auto* other) {
    return std::ranges::find_first_of(memories_, *other, meet) != memories_.end();
  };
  std::unique_lock lock(turns.mutex);
  turns.ended.wait(lock, [&] { return std::ranges::none_of(turns.memories, conflicts); });
  turns.memories.push_back(&memories_);
}

Atomics::Turn::~Turn() {
  if (memories_.empty()) return;
  const std::scoped_lock lock(turns.mutex);
  std::erase(turns.memories, &memories_);
  turns.ended.notify_all();
}

/// A copy would not see what the kernel does to the same words under another name.
bool Atomics::mayPrivatise(const Run& run) const {
  return onlyAccumulate() && std::ranges::all_of(targets_, [&](const Target& target) {
           return std::ranges::count_if(run.memories(), std::bind_front(meet, run.memories()[target.memory])) == 1;
         });
}

Atomics::Plan Atomics::planFor(const Run& run, std::uint64_t units, float cost, unsigned cores) const {
  float copying = 0;
  for (const Target& target : targets_)
    copying += copyTime * static_cast<float>(bytesOf(run.memories()[target.memory])) / 4;

  // The time of each way.
  const Schedule schedule = Schedule::of(units, cost, cores);
  const auto count = static_cast<float>(units), parts = static_cast<float>(schedule.parts);
  const float threads = count * run.threadsInUnit(), locking = threads * eachThread_ * lockTime;
  const float alone = cost * count, locked = (alone + locking) / parts, privatised = alone / parts + copying;
  const bool isLongSum = threads > threadsInCopy && 4 * copying < alone / parts &&
                         std::ranges::count(targets_, AtomicKind::FAdd, &Target::kind) != 0;
  if ((isLongSum || privatised < std::min(alone, locked)) && mayPrivatise(run)) {
    // Each chunk has a copy to clear and to fold, which must stay a small share of its time.
    const float share = std::min(std::max(threadsInCopy / threads, 32 * copying / alone), 1 / parts);
    return {Way::Privatised,
            {units, schedule.parts, static_cast<std::uint64_t>(std::ceil(share * count)), schedule.isBrief}};
  }
  return locked < alone ? Plan{Way::Locked, schedule} : Plan{Way::Alone, {units, 1, units}};
}

bool Atomics::run(const Run& run, const LinkedCode& code, std::uint64_t begin, std::uint64_t end, Workers& workers,
                  Workers::Cost& cost) const {
  const auto plainly = [&](std::uint64_t from, std::uint64_t to) { run(code, begin + from, begin + to); };
  const auto costOf = [&](const Schedule& schedule, Workers::Task task) {
    return std::max(workers.run(schedule, task), 1.0F) / static_cast<float>(schedule.units);
  };
  const auto costOfSample = [&] {
    const std::uint64_t sample = std::min(Schedule::sampleOf(end - begin, 4 * workers.threads()), longestSample);
    const float found = costOf({sample, 1, sample}, plainly);
    begin += sample;
    return found;
  };
  const bool isFirst = cost == Schedule::unknownCost;
  if (isFirst) cost = costOfSample();
  if (begin == end) return false;
  if (planFor(run, end - begin, cost, workers.threads()).way == Way::Locked) {
    // Contention hides a unit's cost, so one slow measurement would keep the locks for ever. A sample can miss the
    // costly threads, so it only halves what a whole launch has shown.
    cost = std::clamp(costOfSample(), isFirst ? 0 : cost / 2, cost.load());
    if (begin == end) return false;
  }

  const Plan plan = planFor(run, end - begin, cost, workers.threads());
  const Way way = plan.way;
  const Schedule& schedule = plan.schedule;
  if (way == Way::Locked) {
    Run shared = run;
    shared.takeLocks();
    workers.run(schedule, [&](std::uint64_t from, std::uint64_t to) { shared(code, begin + from, begin + to); });
  } else if (way == Way::Privatised) {
    std::vector<std::mutex> stripes(schedule.parts);
    cost = costOf(schedule, [&](std::uint64_t from, std::uint64_t to) {
      // A single core gets all of its chunks at once.
      for (; from < to; from += schedule.chunk)
        runPrivately(run, code, begin + from, begin + std::min(from + schedule.chunk, to), stripes);
    });
  } else {
    cost = costOf(schedule, plainly);
  }
  return way == Way::Locked;
}

void Atomics::runPrivately(const Run& run, const LinkedCode& code, std::uint64_t begin, std::uint64_t end,
                           std::span<std::mutex> stripes) const {
  Run own = run;
  std::deque<HostBuffer> copies;
  for (const Target& target : targets_) {
    const std::size_t bytes = bytesOf(run.memories()[target.memory]);
    std::byte* copy = copies.emplace_back(bytes, HostBuffer::Contents::Any).hostData();
    const std::uint64_t identity = identityBits(target.kind, target.isWide);
    if (target.isWide) {
      std::fill_n(reinterpret_cast<std::uint64_t*>(copy), bytes / 8, identity);
    } else {
      std::fill_n(reinterpret_cast<std::uint32_t*>(copy), bytes / 4, static_cast<std::uint32_t>(identity));
    }
    own.memories()[target.memory] = {copy, copy + bytes};
  }
  own(code, begin, end);
  // Cores start on different stripes, so they fold their copies at the same time.
  for (std::size_t i = 0; i < stripes.size(); ++i) {
    const std::size_t stripe = (begin * stripes.size() / run.units() + i) % stripes.size();
    const std::scoped_lock lock(stripes[stripe]);
    for (const Target& target : targets_) {
      const MemoryBounds& stream = run.memories()[target.memory];
      const std::size_t unit = target.isWide ? 8 : 4;
      const auto border = [&](std::size_t number) { return bytesOf(stream) / unit * number / stripes.size() * unit; };
      foldInto(const_cast<std::byte*>(stream.begin) + border(stripe),
               own.memories()[target.memory].begin + border(stripe), border(stripe + 1) - border(stripe), target.kind,
               target.isWide);
    }
  }
}

}  // namespace brcc::cpu
