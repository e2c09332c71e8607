// Linear scan over bundles: up to four words that should share a register. Bundles share registers too, lane by lane.
#include <algorithm>
#include <bit>
#include <queue>

#include "compiler/emit/machine.h"

namespace brcc::emit {
namespace {

constexpr unsigned allLanes = 0xF;
/// The sets of free lanes, in the order in which they are tried, and where those of each size begin.
constexpr std::array tightestFirst{1U, 2U, 4U, 8U, 3U, 12U, 5U, 6U, 9U, 10U, 7U, 11U, 13U, 14U, allLanes};
constexpr std::array firstWithRoomFor{0U, 0U, 4U, 10U, 14U};

class Allocator {
public:
  explicit Allocator(Machine& machine)
      : code_(machine.code), intervals_(liveIntervals(machine)), words_(machine.wordEnd) {
    for (Word word = 0; word < machine.wordEnd; ++word) words_[word].leader = word;
    allocation_.lanes.resize(machine.wordEnd);
  }

  Allocation run() && {
    bundleWords();
    std::vector<Word> bundles;
    for (Word word = 1; word < words_.size(); ++word) {
      if (words_[word].leader == word && intervals_[word].first <= intervals_[word].last) bundles.push_back(word);
    }
    std::ranges::stable_sort(bundles, {}, [&](Word leader) { return intervals_[leader].first; });
    for (const Word leader : bundles) place(leader);
    return std::move(allocation_);
  }

private:
  struct Member {
    Word leader = 0;
    Word next = 0;
    std::uint8_t wish = 0;  ///< The mask of the lane that its instruction writes, if it has no choice.
    // In a leader.
    std::uint8_t size = 1;
    std::uint8_t wishes = 0;
  };
  struct Lease {
    std::uint32_t last, reg;
    unsigned lanes;
    bool operator<(const Lease& other) const { return last > other.last; }
  };

  void wish(Word word, unsigned lane) {
    if (words_[word].wish == 0) words_[word].wish = words_[word].wishes = 1 << lane;
  }

  void unite(const Operand& a, const Operand& b) {
    if (!a.isTemp() || !b.isTemp()) return;
    const Word kept = words_[a.number].leader;
    const Word joined = words_[b.number].leader;
    if (kept == joined || words_[kept].size + words_[joined].size > 4 ||
        (words_[kept].wishes & words_[joined].wishes) != 0)
      return;
    words_[kept].size += words_[joined].size;
    words_[kept].wishes |= words_[joined].wishes;
    intervals_[kept] = {std::min(intervals_[kept].first, intervals_[joined].first),
                        std::max(intervals_[kept].last, intervals_[joined].last)};
    Word tail = kept;
    while (words_[tail].next != 0) tail = words_[tail].next;
    words_[tail].next = joined;
    for (Word word = joined; word != 0; word = words_[word].next) words_[word].leader = kept;
  }

  /// The wishes that would cost a move each come first.
  void bundleWords() {
    for (const Operation& operation : code_) {
      if (operation.form == Form::Fetch) wish(operation.destination.number, operation.lane);
      if (operation.highDestination == 0) continue;
      wish(operation.destination.number, 0);
      wish(operation.highDestination, 1);
    }
    const auto forNeighbours = [&](auto visit) {
      for (std::size_t i = 1; i < code_.size(); ++i) {
        if (code_[i].opcode == code_[i - 1].opcode && code_[i].pack == code_[i - 1].pack &&
            code_[i].form != Form::Doubles)
          visit(code_[i - 1], code_[i]);
      }
    };
    for (const Operation& operation : code_) {
      if (operation.highDestination != 0) unite(operation.destination, Operand::temp(operation.highDestination));
    }
    forNeighbours([&](const Operation& a, const Operation& b) { unite(a.destination, b.destination); });
    for (const Operation& operation : code_) {
      if (operation.form != Form::Fetch && operation.form != Form::Doubles) continue;
      for (unsigned i = 0; i < operation.sourceCount; i += 2) unite(operation.sources[i], operation.sources[i + 1]);
    }
    forNeighbours([&](const Operation& a, const Operation& b) {
      for (unsigned i = 0; i < a.sourceCount; ++i) unite(a.sources[i], b.sources[i]);
    });
  }

  void setFreeLanes(std::uint32_t reg, unsigned lanes) {
    freeLanes_[reg] = lanes;
    if (lanes != 0) byFreeLanes_[lanes].push_back(reg);
  }

  std::uint32_t findRegister(const Member& bundle) {
    for (const unsigned lanes : std::span(tightestFirst).subspan(firstWithRoomFor[bundle.size])) {
      if ((bundle.wishes & ~lanes) != 0) continue;
      for (std::vector<std::uint32_t>& candidates = byFreeLanes_[lanes]; !candidates.empty();) {
        const std::uint32_t reg = candidates.back();
        candidates.pop_back();
        if (freeLanes_[reg] == lanes) return reg;
      }
    }
    freeLanes_.push_back(allLanes);
    return allocation_.registerCount++;
  }

  void place(Word leader) {
    // An operation reads before it writes, so a lane is free at its last use. Never at its first, if that is its last.
    for (; !leases_.empty() && leases_.top().last <= intervals_[leader].first; leases_.pop()) {
      setFreeLanes(leases_.top().reg, freeLanes_[leases_.top().reg] | leases_.top().lanes);
    }
    const std::uint32_t reg = findRegister(words_[leader]);
    unsigned taken = words_[leader].wishes;
    for (Word word = leader; word != 0; word = words_[word].next) {
      const unsigned lane = std::countr_zero(words_[word].wish != 0 ? words_[word].wish : freeLanes_[reg] & ~taken);
      allocation_.lanes[word] = {reg, static_cast<std::uint8_t>(lane)};
      taken |= 1U << lane;
    }
    setFreeLanes(reg, freeLanes_[reg] & ~taken);
    leases_.push({std::max(intervals_[leader].last, intervals_[leader].first + 1), reg, taken});
  }

  std::vector<Operation>& code_;
  std::vector<Interval> intervals_;
  std::vector<Member> words_;
  std::vector<unsigned> freeLanes_;
  std::array<std::vector<std::uint32_t>, allLanes + 1> byFreeLanes_;  ///< May hold stale entries.
  std::priority_queue<Lease> leases_;
  Allocation allocation_;
};

}  // namespace

Allocation allocateRegisters(Machine& machine) { return Allocator(machine).run(); }

}  // namespace brcc::emit
