#include "core/ir/builder.h"

#include <algorithm>

namespace brcc::ir {
namespace {

/// Bounds the nesting that a long run of early exits can cause.
constexpr unsigned maxSinkDepth = 32;

bool containsBreak(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op != Op::If) return inst.op == Op::Break;
  const auto inBlock = [&](BlockId block) {
    return std::ranges::any_of(function.blocks[block], [&](Value inner) { return containsBreak(function, inner); });
  };
  return inBlock(inst.imm) || inBlock(inst.imm + 1);
}

/// Rewrites `if (c) { break; } rest` as `if (c) { break; } else { rest }`. True if every break is then in tail
/// position.
bool sinkPastBreaks(Function& function, BlockId id, unsigned depth) {
  Block& block = function.blocks[id];
  const auto exit = std::ranges::find_if(block, [&](Value value) { return containsBreak(function, value); });
  if (exit == block.end() || function[*exit].op == Op::Break) return true;
  if (depth == maxSinkDepth) return false;

  const BlockId then = function[*exit].imm;
  const bool onlyBreakFollows = exit + 2 == block.end() && function[block.back()].op == Op::Break;
  if (exit + 1 != block.end() && !onlyBreakFollows) {
    const bool thenJumps = function.alwaysJumps(then);
    const bool elseJumps = function.alwaysJumps(then + 1);
    if (!thenJumps && !elseJumps) return false;
    if (thenJumps != elseJumps) {
      Block& survivor = function.blocks[thenJumps ? then + 1 : then];
      survivor.insert(survivor.end(), exit + 1, block.end());
    }
    block.erase(exit + 1, block.end());
  }
  return sinkPastBreaks(function, then, depth + 1) && sinkPastBreaks(function, then + 1, depth + 1);
}

void stripTailBreaks(Function& function, BlockId id) {
  Block& block = function.blocks[id];
  if (!block.empty() && function[block.back()].op == Op::Break) block.pop_back();
  if (block.empty() || function[block.back()].op != Op::If) return;
  stripTailBreaks(function, function[block.back()].imm);
  stripTailBreaks(function, function[block.back()].imm + 1);
}

}  // namespace

bool Builder::isClosed() const {
  const Block& block = function_.blocks[open_.back()];
  return !block.empty() && has(function_[block.back()].op, Terminator);
}

Value Builder::add(const Inst& inst) {
  const Value value = function_.create(inst);
  function_[value].origin = origin_;
  function_[value].pack = pack_;
  if (!isClosed()) function_.blocks[open_.back()].push_back(value);
  return value;
}

void Builder::beginIf(Value condition) {
  const BlockId then = function_.addBlocks(2);
  access(Op::If, then, 0, condition);
  open_.push_back(then);
  elses_.push_back(then + 1);
}

void Builder::beginElse() { open_.back() = elses_.back(); }

void Builder::endIf() {
  open_.pop_back();
  elses_.pop_back();
}

Builder::Label Builder::beginLoop() {
  const BlockId body = function_.addBlocks(1);
  frames_.push_back({.loop = access(Op::Loop, body, 0)});
  open_.push_back(body);
  return static_cast<Label>(frames_.size() - 1);
}

void Builder::endLoop() { closeFrame(false); }

Builder::Label Builder::beginRegion() { return beginLoop(); }

void Builder::endRegion() { closeFrame(true); }

void Builder::jump(Label label, Op op) {
  if (isClosed()) return;
  if (label + 1 == frames_.size()) {
    this->op(op);
    return;
  }
  std::vector<Escape>& arriving = frames_[label].arriving;
  auto escape = std::ranges::find(arriving, op, &Escape::op);
  if (escape == arriving.end()) escape = arriving.insert(escape, {label, op, function_.addVariable(Type::Bool)});
  set(escape->flag, boolean(true));
  forward(*escape);
}

void Builder::forward(const Escape& escape) {
  if (escape.target + 1 == frames_.size()) {
    op(escape.op);
    return;
  }
  std::vector<Escape>& crossing = frames_.back().crossing;
  if (std::ranges::find(crossing, escape.flag, &Escape::flag) == crossing.end()) crossing.push_back(escape);
  op(Op::Break);
}

void Builder::closeFrame(bool isRegion) {
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  const BlockId bodyId = open_.back();
  const bool dissolves = isRegion && sinkPastBreaks(function_, bodyId, 0);
  if (isRegion && !dissolves) op(Op::Break);
  open_.pop_back();

  Block& body = function_.blocks[bodyId];
  for (const Escape& escape : frame.arriving) {
    body.insert(body.begin(), function_.create({.op = Op::Set, .args = {boolean(false)}, .imm = escape.flag}));
  }
  if (Block& parent = function_.blocks[open_.back()]; dissolves && parent.back() == frame.loop) {
    stripTailBreaks(function_, bodyId);
    parent.pop_back();
    parent.insert(parent.end(), body.begin(), body.end());
    body = {};
  }
  for (const Escape& escape : frame.crossing) {
    beginIf(get(escape.flag));
    forward(escape);
    endIf();
  }
}

}  // namespace brcc::ir
