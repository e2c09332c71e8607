#include "core/il/structure_validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace brcc::il {
namespace {

void report(Diagnostics& diagnostics, const Instruction& instruction, std::string_view message) {
  diagnostics.add(
      {Severity::Error, instruction.line, 0, fmt::format("'{}' {}", info(instruction.opcode).spelling, message)});
}

/// Stops at the first fault, since later ones would mostly follow from it.
class BlockChecker {
public:
  explicit BlockChecker(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void run(const Program& program) {
    for (const Instruction& instruction : program.instructions) {
      if (instruction.opcode == Opcode::Func && !blocks_.empty()) break;
      if (const std::string_view fault = step(instruction); !fault.empty()) {
        report(diagnostics_, instruction, fault);
        return;
      }
    }
    if (!blocks_.empty()) report(diagnostics_, *blocks_.back().start, "is never closed");
  }

private:
  struct Block {
    const Instruction* start = nullptr;
    bool inLoop = false;
    bool canBreak = false;
    bool hasElseOrDefault = false;
    std::set<std::uint32_t> cases;
  };

  bool directlyIn(Opcode opcode) const { return !blocks_.empty() && blocks_.back().start->opcode == opcode; }
  bool directlyInIf() const { return !blocks_.empty() && isIf(blocks_.back().start->opcode); }
  bool inLoop() const { return !blocks_.empty() && blocks_.back().inLoop; }
  bool canBreak() const { return !blocks_.empty() && blocks_.back().canBreak; }

  /// What is wrong with the instruction here, if anything.
  std::string_view step(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Case || opcode == Opcode::Default) return label(instruction);
    if (directlyIn(Opcode::Switch) && opcode != Opcode::EndSwitch && blocks_.back().cases.empty() &&
        !blocks_.back().hasElseOrDefault)
      return "comes before the first label of its switch";
    if (opensBlock(opcode)) return open(instruction);
    if (closesBlock(opcode)) return close(opcode);
    if (opcode == Opcode::Else) {
      if (!directlyInIf() || blocks_.back().hasElseOrDefault) return "has no matching 'if'";
      blocks_.back().hasElseOrDefault = true;
    }
    if (isBreak(opcode) && !canBreak()) return "is outside any loop or switch";
    if (isContinue(opcode) && !inLoop()) return "is outside any loop";
    if (opcode == Opcode::Ret && !blocks_.empty()) return "cannot be inside a block; use 'ret_dyn'";
    return {};
  }

  std::string_view open(const Instruction& instruction) {
    if (blocks_.size() == limits::nesting) return "is nested too deeply";
    blocks_.push_back({.start = &instruction,
                       .inLoop = inLoop() || instruction.opcode == Opcode::WhileLoop,
                       .canBreak = canBreak() || !isIf(instruction.opcode)});
    return {};
  }

  std::string_view close(Opcode opcode) {
    if (opcode == Opcode::EndIf && !directlyInIf()) return "has no matching 'if'";
    if (opcode == Opcode::EndLoop && !directlyIn(Opcode::WhileLoop)) return "has no matching 'whileloop'";
    if (opcode == Opcode::EndSwitch && !directlyIn(Opcode::Switch)) return "has no matching 'switch'";
    blocks_.pop_back();
    return {};
  }

  std::string_view label(const Instruction& instruction) {
    if (!directlyIn(Opcode::Switch)) return "is not directly inside a switch";
    Block& block = blocks_.back();
    const bool isRepeated = instruction.opcode == Opcode::Case ? !block.cases.insert(instruction.number).second
                                                               : std::exchange(block.hasElseOrDefault, true);
    return isRepeated ? "repeats a label of its switch" : "";
  }

  Diagnostics& diagnostics_;
  std::vector<Block> blocks_;
};

class CallChecker {
public:
  explicit CallChecker(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void run(const Program& program) {
    Function main;
    Function* current = &main;
    for (const Instruction& instruction : program.instructions) {
      if (isCall(instruction.opcode)) current->calls.push_back(&instruction);
      if (instruction.opcode != Opcode::Func) continue;
      const auto [entry, isNew] = functions_.try_emplace(instruction.number);
      if (!isNew) report(diagnostics_, instruction, fmt::format("defines function {} again", instruction.number));
      current = &entry->second;
    }
    visit(main, 0);
    for (auto& [number, function] : functions_)
      if (function.state == State::Unvisited) visit(function, 1);
  }

private:
  enum class State : std::uint8_t { Unvisited, Active, Done };

  struct Function {
    std::vector<const Instruction*> calls;
    State state = State::Unvisited;
    unsigned height = 0;  ///< The longest chain of calls that starts here.
  };

  void visit(Function& function, unsigned depth) {
    function.state = State::Active;
    for (const Instruction* call : function.calls) {
      const auto entry = functions_.find(call->number);
      if (entry == functions_.end()) {
        report(diagnostics_, *call, fmt::format("names function {}, which is not defined", call->number));
        continue;
      }
      Function& callee = entry->second;
      if (callee.state == State::Active) {
        report(diagnostics_, *call, fmt::format("makes function {} recursive, which is not supported", call->number));
      } else if (depth + 1 + callee.height > limits::callDepth) {
        report(diagnostics_, *call, fmt::format("nests calls more than {} deep", limits::callDepth));
      } else {
        if (callee.state == State::Unvisited) visit(callee, depth + 1);
        function.height = std::max(function.height, callee.height + 1);
      }
    }
    function.state = State::Done;
  }

  Diagnostics& diagnostics_;
  std::map<std::uint32_t, Function> functions_;
};

}  // namespace

void validateStructure(const Program& program, Diagnostics& diagnostics) {
  BlockChecker(diagnostics).run(program);
  CallChecker(diagnostics).run(program);
}

}  // namespace brcc::il
