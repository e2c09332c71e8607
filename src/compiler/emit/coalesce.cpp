#include <numeric>
#include <utility>

#include "compiler/emit/machine.h"

namespace brcc::emit {
namespace {

class Coalescer {
public:
  explicit Coalescer(Machine& machine)
      : machine_(machine), code_(machine.code), uses_(machine.wordEnd), names_(machine.wordEnd) {
    std::iota(names_.begin(), names_.end(), 0);
  }

  void run() {
    removeUnused();
    intervals_ = liveIntervals(machine_);
    findNextWrites();
    readVariablesInPlace();
    writeInPlace();
    for (Operation& operation : code_) {
      operation.forEachRead([&](Word& word) { word = names_[word]; });
      operation.forEachWrite([&](Word& word) { word = names_[word]; });
    }
    std::erase_if(code_, [](const Operation& operation) {
      return operation.opcode == il::Opcode::Nop || (operation.isCopy() && operation.destination.isTemp() &&
                                                     operation.destination.number == operation.sources[0].number);
    });
  }

private:
  bool isVariable(Word word) const { return word < machine_.variableEnd; }

  /// Folding a modifier or a test into its user leaves these behind.
  void removeUnused() {
    for (auto operation = code_.rbegin(); operation != code_.rend(); ++operation) {
      bool isUsed = !operation->destination.isTemp() || operation->isAtomic();
      operation->forEachWrite([&](Word word) { isUsed |= isVariable(word) || uses_[word] != 0; });
      if (isUsed) {
        operation->forEachRead([&](Word word) { ++uses_[word]; });
      } else {
        *operation = {.opcode = il::Opcode::Nop};
      }
    }
  }

  /// For each copy to or from a variable: where that variable is written next.
  void findNextWrites() {
    nextWrites_.resize(code_.size());
    std::vector<std::uint32_t> next(machine_.variableEnd, ~0U);
    for (auto i = static_cast<std::uint32_t>(code_.size()); i-- > 0;) {
      const Operation& operation = code_[i];
      if (operation.destination.isTemp() && isVariable(operation.destination.number)) {
        nextWrites_[i] = std::exchange(next[operation.destination.number], i);
      } else if (operation.isCopy() && isVariable(operation.sources[0].number)) {
        nextWrites_[i] = next[operation.sources[0].number];
      }
    }
  }

  void readVariablesInPlace() {
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      Operation& operation = code_[i];
      if (!operation.isCopy() || !isVariable(operation.sources[0].number)) continue;
      if (intervals_[operation.destination.number].last > nextWrites_[i]) continue;
      names_[operation.destination.number] = operation.sources[0].number;
      operation = {.opcode = il::Opcode::Nop};
    }
  }

  /// Lets an operation write straight to the variable or output that its result is copied to.
  void writeInPlace() {
    std::vector<std::uint32_t> lastTouch(machine_.wordEnd);
    std::uint32_t straightFrom = 0;
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      Operation& copy = code_[i];
      if (copy.form == Form::Control) straightFrom = i;
      const Word source = copy.isCopy() ? copy.sources[0].number : 0;
      const Word target = copy.destination.isTemp() ? copy.destination.number : 0;
      if (!isVariable(names_[source]) && intervals_[source].first >= straightFrom) {
        const std::uint32_t definition = intervals_[source].first;
        if (copy.destination.file == il::File::Output && uses_[source] == 1 &&
            code_[definition].form == Form::Lanewise) {
          code_[definition].destination = copy.destination;
          copy = {.opcode = il::Opcode::Nop};
        } else if (target != 0 && lastTouch[target] <= definition && intervals_[source].last <= nextWrites_[i]) {
          names_[source] = target;
        }
      }
      const auto touch = [&](Word word) { lastTouch[names_[word]] = i; };
      copy.forEachRead(touch);
      copy.forEachWrite(touch);
    }
  }

  Machine& machine_;
  std::vector<Operation>& code_;
  std::vector<std::uint32_t> uses_;
  std::vector<Word> names_;
  std::vector<Interval> intervals_;
  std::vector<std::uint32_t> nextWrites_;
};

}  // namespace

void coalesce(Machine& machine) { Coalescer(machine).run(); }

}  // namespace brcc::emit
