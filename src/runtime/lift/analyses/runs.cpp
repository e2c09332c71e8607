#include "runtime/lift/analyses/runs.h"

#include <map>
#include <utility>

#include "runtime/lift/analyses/indices.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// A longer run is cut into several, so that few words wait in registers.
constexpr unsigned maxRunBytes = 64;

class Finder {
public:
  Finder(const Kernel& kernel, const std::function<bool(const Inst&, std::uint32_t)>& gains, bool withUavs)
      : kernel_(kernel), f_(kernel.function), gains_(gains), withUavs_(withUavs) {}

  Runs run() {
    visit(Function::entry);
    return std::move(places_);
  }

private:
  /// The loads of one memory whose indices differ by constants, by those constants.
  using Family = std::map<std::int32_t, std::vector<Value>>;
  using Families = std::map<std::pair<std::uint64_t, std::vector<Value>>, Family>;

  /// Says whether the block may jump, after which its loads may not run.
  bool visit(BlockId block) {
    Families families;
    bool mayJump = false;
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      bool jumps = has(inst.op, Terminator);
      for (unsigned i = 0; i < inst.blockCount(); ++i) jumps |= visit(inst.imm + i) && inst.op == Op::If;
      if (jumps) addRuns(std::exchange(families, {}));
      mayJump |= jumps;
      // What may write to a UAV ends its runs.
      if (has(inst.op, Writes) || inst.blockCount() != 0)
        std::erase_if(families, [&](const auto& family) { return addIfOfUav(family); });
      if (!isRead(inst) || f_.bitsOf(inst.args[1]).value_or(0) == 0) continue;
      const Sum index(f_, inst.args[0]);
      families[{inst.imm, index.terms}][index.constant].push_back(value);
    }
    addRuns(families);
    return mayJump;
  }

  bool isRead(const Inst& inst) const {
    if (inst.op == Op::Load) return withUavs_ && kernel_.memories[inst.imm].space == Space::Uav;
    return inst.op == Op::Fetch && kernel_.memories[inst.imm].space == Space::Input;
  }

  bool addIfOfUav(const Families::value_type& family) {
    const bool isOfUav = kernel_.memories[family.first.first].space == Space::Uav;
    if (isOfUav) addRuns({family});
    return isOfUav;
  }

  void addRuns(const Families& families) {
    for (const auto& [key, family] : families) {
      const std::uint32_t longest = maxRunBytes / kernel_.memories[key.first].format.bytes();
      auto next = family.begin();
      while (next != family.end()) {
        const auto first = next;
        std::uint32_t length = 0;
        for (; next != family.end() && length < longest && next->first == std::int64_t{first->first} + length; ++next)
          ++length;
        if (length == 1 || !gains_(f_[first->second.front()], length)) continue;
        for (const auto& [constant, loads] : std::ranges::subrange(first, next)) {
          for (const Value load : loads)
            places_[load] = {count_, static_cast<std::uint32_t>(constant - first->first), length};
        }
        ++count_;
      }
    }
  }

  const Kernel& kernel_;
  const Function& f_;
  const std::function<bool(const Inst&, std::uint32_t)>& gains_;
  bool withUavs_;
  Runs places_;
  std::uint32_t count_ = 0;
};

}  // namespace

Runs findRuns(const Kernel& kernel, const std::function<bool(const Inst&, std::uint32_t)>& gains, bool withUavs) {
  return Finder(kernel, gains, withUavs).run();
}

}  // namespace brcc::lift
