#include <algorithm>
#include <stdexcept>
#include <utility>

#include "compiler/emit/machine.h"

namespace brcc::emit {
namespace {

using il::File;
using il::Opcode;
using ir::Inst;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr std::uint32_t signBit = 0x80000000;

struct Mapping {
  Op op;
  Opcode opcode;
  Opcode forDoubles = Opcode::Nop;
};

/// The operations that are one IL instruction with the same operands.
constexpr auto mappings = [] {
  using enum Opcode;
  constexpr Mapping rows[] = {{Op::IAdd, IAdd},
                              {Op::IMul, IMul},
                              {Op::SMulHigh, IMulHigh},
                              {Op::UMulHigh, UMulHigh},
                              {Op::UDiv, UDiv},
                              {Op::URem, UMod},
                              {Op::SMin, IMin},
                              {Op::SMax, IMax},
                              {Op::UMin, UMin},
                              {Op::UMax, UMax},
                              {Op::Shl, IShl},
                              {Op::SShr, IShr},
                              {Op::UShr, UShr},
                              {Op::LimitIndex, IMin},
                              {Op::And, And},
                              {Op::Or, IOr},
                              {Op::Xor, IXor},
                              {Op::Not, INot},
                              {Op::IEq, IEq},
                              {Op::INe, INe},
                              {Op::SLt, ILt},
                              {Op::SGe, IGe},
                              {Op::ULt, ULt},
                              {Op::UGe, UGe},
                              {Op::FEq, Eq, DEq},
                              {Op::FNe, Ne, DNe},
                              {Op::FLt, Lt, DLt},
                              {Op::FGe, Ge, DGe},
                              {Op::FAdd, Add, DAdd},
                              {Op::FSub, Sub, DAdd},
                              {Op::FMul, MulIeee, DMul},
                              {Op::FDiv, Div, DDiv},
                              {Op::FMad, MadIeee, DMad},
                              {Op::FMin, Min},
                              {Op::FMax, Max},
                              {Op::Floor, RoundNegInf},
                              {Op::Ceil, RoundPlusInf},
                              {Op::Trunc, RoundZ},
                              {Op::Sqrt, SqrtVec},
                              {Op::Rsqrt, RsqVec},
                              {Op::Exp2, ExpVec},
                              {Op::Log2, LogVec},
                              {Op::Sin, SinVec},
                              {Op::Cos, CosVec},
                              {Op::Asin, Asin},
                              {Op::Acos, Acos},
                              {Op::SToF, IToF},
                              {Op::UToF, UToF},
                              {Op::FToS, FToI},
                              {Op::FToU, FToU},
                              {Op::Narrow, Nop, DToF},
                              {Op::LoadShared, LdsLoad}};
  std::array<Mapping, ir::detail::opTable.size()> table{};
  table.fill({Op::Const, Nop});
  for (const Mapping& row : rows) table[static_cast<std::size_t>(row.op)] = row;
  return table;
}();

class Selector {
public:
  Selector(const ir::Function& function, bool optimizes)
      : function_(function),
        optimizes_(optimizes),
        words_(function.insts.size()),
        isDone_(function.insts.size()),
        nextInPack_(function.insts.size()),
        packHeads_(function.packCount + 1) {}

  Machine run() && {
    machine_.variableEnd = machine_.wordEnd = variableWord(function_.variables.size());
    std::size_t count = 0;
    function_.walk(ir::Function::entry, [&](Value value) {
      ++count;
      readsGlobal_ |= function_[value].op == Op::LoadGlobal;
    });
    machine_.code.reserve(count);
    block(ir::Function::entry);
    return std::move(machine_);
  }

private:
  using Pair = std::array<Operand, 2>;  ///< The second is the high word of a double.

  static Word variableWord(std::size_t variable) { return static_cast<Word>(1 + 2 * variable); }
  Operand newWord() { return Operand::temp(machine_.wordEnd++); }

  /// Later lanes of a pack move up to the first, if their operands allow.
  void block(ir::BlockId id) {
    const ir::Block& values = function_.blocks[id];
    for (const Value value : values) packHeads_[function_[value].pack] = ir::noValue;
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
      const Inst& inst = function_[*value];
      if (inst.pack != 0 && has(inst.op, ir::Pure)) nextInPack_[*value] = std::exchange(packHeads_[inst.pack], *value);
    }
    for (const Value value : values) {
      if (isDone_[value]) continue;
      select(value);
      constexpr int lookahead = 8;
      Value lane = nextInPack_[value];
      for (int i = 0; i < lookahead && lane != ir::noValue; ++i, lane = nextInPack_[lane]) {
        const auto isReady = [&](Value arg) { return isDone_[arg] || function_.isConstant(arg); };
        const Inst& inst = function_[lane];
        if (!isDone_[lane] && inst.op == function_[value].op && std::ranges::all_of(inst.operands(), isReady))
          select(lane);
      }
    }
  }

  Pair wordsOf(Value value) const {
    const Inst& inst = function_[value];
    if (inst.op != Op::Const) return words_[value];
    const auto low = static_cast<std::uint32_t>(inst.imm);
    return {Operand::literal(inst.type == Type::Bool ? 0 - low : low), Operand::literal(inst.imm >> 32)};
  }
  Operand word(Value value) const { return wordsOf(value)[0]; }

  bool isZero(Value value) const { return function_.isConstant(value) && function_[value].imm == 0; }

  /// An operand of an instruction that takes modifiers.
  Operand modified(Value value) const {
    const Inst& inst = function_[value];
    const bool isNegation = inst.op == Op::FNeg || (inst.op == Op::ISub && isZero(inst.args[0]));
    if (!optimizes_ || (!isNegation && inst.op != Op::FAbs)) return word(value);
    Operand operand = word(inst.args[inst.op == Op::ISub ? 1 : 0]);
    (isNegation ? operand.negate : operand.abs) = true;
    return operand;
  }

  /// An operand whose bits are tested, and whether the test is the opposite of `value`.
  std::pair<Operand, bool> condition(Value value) const {
    const Inst& inst = function_[value];
    if (optimizes_ && inst.op == Op::Not) return {word(inst.args[0]), true};
    if (optimizes_ && (inst.op == Op::INe || inst.op == Op::IEq) && isZero(inst.args[1]))
      return {word(inst.args[0]), inst.op == Op::IEq};
    return {word(value), false};
  }

  Operation& add(Opcode opcode, Form form, Operand destination, std::initializer_list<Operand> sources) {
    Operation& operation = machine_.code.emplace_back();
    operation.opcode = opcode;
    operation.form = form;
    operation.destination = destination;
    for (const Operand& source : sources) operation.sources[operation.sourceCount++] = source;
    operation.pack = pack_;
    operation.origin = origin_;
    return operation;
  }
  Operand compute(Opcode opcode, std::initializer_list<Operand> sources) {
    return add(opcode, Form::Lanewise, newWord(), sources).destination;
  }
  void control(Opcode opcode, std::initializer_list<Operand> sources = {}) {
    add(opcode, Form::Control, {}, sources);
    copiedIndex_ = ir::noValue;
  }

  Operand element(File file, const Inst& inst) {
    Operand operand{.file = file, .lane = inst.lane, .number = static_cast<std::uint32_t>(inst.imm)};
    Value index = inst.args[0];
    const std::uint64_t size = file == File::IndexedTemp ? function_.arrays[inst.imm]
                               : file == File::Constant  ? il::limits::constantSlots
                                                         : 0;
    if (function_.isConstant(index) && function_[index].imm < size) {
      operand.offset = function_[index].imm;
      return operand;
    }
    constexpr std::uint64_t largestOffset = 1 << 16;
    const Inst& sum = function_[index];
    if (optimizes_ && file == File::Global && sum.op == Op::IAdd && function_.isConstant(sum.args[1]) &&
        function_[sum.args[1]].imm < largestOffset) {
      operand.offset = function_[sum.args[1]].imm;
      index = sum.args[0];
    }
    // An index must be in a temporary. The lanes of one access share a copy.
    if (!word(index).isTemp() && (indexCopyPack_ != pack_ || copiedIndex_ != index)) {
      indexCopy_ = compute(Opcode::Mov, {word(index)});
      indexCopyPack_ = pack_;
      copiedIndex_ = index;
    }
    operand.index = (word(index).isTemp() ? word(index) : indexCopy_).number;
    return operand;
  }

  void select(Value value) {
    const Inst& inst = function_[value];
    isDone_[value] = true;
    origin_ = inst.origin;
    pack_ = inst.pack != 0 ? inst.pack : function_.packCount + value;
    if (inst.blockCount() != 0 || has(inst.op, ir::Terminator)) {
      controlFlow(inst);
    } else if (inst.type == Type::Void) {
      store(inst);
    } else {
      words_[value] = result(inst);
    }
  }

  Pair result(const Inst& inst) {
    const Value a = inst.args[0];
    const bool isDouble = inst.type == Type::F64;
    switch (inst.op) {
      case Op::Mask:
      case Op::AsFloat:
      case Op::AsInt:
      case Op::LowWord: return {word(a)};
      case Op::HighWord: return {wordsOf(a)[1]};
      case Op::MakeDouble: return {word(a), word(inst.args[1])};
      case Op::PixelCentre: return {Operand{.file = File::Position, .lane = inst.lane}};
      case Op::Pixel: return {compute(Opcode::FToI, {Operand{.file = File::Position, .lane = inst.lane}})};
      case Op::Thread: return {Operand{.file = File::AbsoluteThread}};
      case Op::ThreadInGroup: return {Operand{.file = File::ThreadInGroup}};
      case Op::LoadConstant: {
        const Operand slot = element(File::Constant, inst);
        return {slot.index == 0 ? slot : compute(Opcode::Mov, {slot})};
      }
      case Op::LoadGlobal: return {compute(Opcode::Mov, {element(File::Global, inst)})};
      case Op::LoadArray: return {compute(Opcode::Mov, {element(File::IndexedTemp, inst)})};
      case Op::Sample:
      case Op::LoadSlice: {
        Operation& fetch = add(inst.op == Op::Sample ? Opcode::Sample : Opcode::LdsReadVec, Form::Fetch, newWord(),
                               {word(a), word(inst.args[1])});
        fetch.number = inst.imm;
        fetch.lane = inst.lane;
        return {fetch.destination};
      }
      case Op::Get:
        return {compute(Opcode::Mov, {Operand::temp(variableWord(inst.imm))}),
                isDouble ? compute(Opcode::Mov, {Operand::temp(variableWord(inst.imm) + 1)}) : Operand{}};
      case Op::Select: return choose(inst);
      case Op::FNeg:
      case Op::FAbs: return changeSign(inst);
      case Op::ISub: {
        Operand subtrahend = word(inst.args[1]);
        if (isZero(a)) return {compute(Opcode::INegate, {subtrahend})};
        subtrahend.negate = true;
        return {compute(Opcode::IAdd, {word(a), subtrahend})};
      }
      case Op::Widen: return withHighWord(add(Opcode::FToD, Form::Doubles, newWord(), {word(a), word(a)}));
      default: return function_[a].type == Type::F64 ? onDoubles(inst) : Pair{onWords(inst)};
    }
  }

  Pair choose(const Inst& inst) {
    const auto [test, isInverted] = condition(inst.args[0]);
    const Pair ifSet = wordsOf(inst.args[isInverted ? 2 : 1]);
    const Pair ifClear = wordsOf(inst.args[isInverted ? 1 : 2]);
    return {compute(Opcode::CmovLogical, {test, ifSet[0], ifClear[0]}),
            inst.type == Type::F64 ? compute(Opcode::CmovLogical, {test, ifSet[1], ifClear[1]}) : Operand{}};
  }

  Pair changeSign(const Inst& inst) {
    auto [low, high] = wordsOf(inst.args[0]);
    const bool isNegation = inst.op == Op::FNeg;
    if (inst.type == Type::F64) {
      return {low, compute(isNegation ? Opcode::IXor : Opcode::And,
                           {high, Operand::literal(isNegation ? signBit : ~signBit)})};
    }
    low.negate = isNegation;
    return {compute(isNegation ? Opcode::Mov : Opcode::Abs, {low})};
  }

  static Opcode checked(Opcode opcode, const Inst& inst) {
    if (opcode == Opcode::Nop) throw std::logic_error(std::string("no IL for ") += info(inst.op).name);
    return opcode;
  }

  Operand onWords(const Inst& inst) {
    const Opcode opcode = checked(mappings[static_cast<std::size_t>(inst.op)].opcode, inst);
    const bool isScalar = inst.op == Op::Asin || inst.op == Op::Acos || inst.op == Op::LoadShared;
    const bool takesModifiers = function_[inst.args[0]].type == Type::F32 || inst.op == Op::IAdd || inst.op == Op::SMax;
    Operation& operation = add(opcode, isScalar ? Form::Scalar : Form::Lanewise, newWord(), {});
    for (const Value arg : inst.operands())
      operation.sources[operation.sourceCount++] = takesModifiers ? modified(arg) : word(arg);
    operation.isGatherIndex = inst.op == Op::LimitIndex;
    return operation.destination;
  }

  Pair withHighWord(Operation& operation) {
    operation.highDestination = newWord().number;
    return {operation.destination, Operand::temp(operation.highDestination)};
  }

  Pair onDoubles(const Inst& inst) {
    Operation& operation =
        add(checked(mappings[static_cast<std::size_t>(inst.op)].forDoubles, inst), Form::Doubles, newWord(), {});
    for (const Value arg : inst.operands()) {
      const bool isNegated = optimizes_ && function_[arg].op == Op::FNeg && inst.op != Op::Narrow;
      Pair words = wordsOf(isNegated ? function_[arg].args[0] : arg);
      words[1].negate = isNegated != (inst.op == Op::FSub && operation.sourceCount == 2);
      for (const Operand& part : words) operation.sources[operation.sourceCount++] = part;
    }
    // Comparisons are written with a pair's mask too.
    return inst.op == Op::Narrow ? Pair{operation.destination} : withHighWord(operation);
  }

  void store(const Inst& inst) {
    const Pair last = inst.operands().empty() ? Pair{} : wordsOf(inst.operands().back());
    const auto move = [&](Operand destination, Operand source) {
      add(Opcode::Mov, Form::Lanewise, destination, {source});
    };
    const auto number = static_cast<std::uint32_t>(inst.imm);
    switch (inst.op) {
      case Op::Set:
        move(Operand::temp(variableWord(number)), last[0]);
        if (function_.variables[number] == Type::F64) move(Operand::temp(variableWord(number) + 1), last[1]);
        break;
      case Op::StoreOutput: move({.file = File::Output, .lane = inst.lane, .number = number}, last[0]); break;
      case Op::StoreGlobal: move(element(File::Global, inst), last[0]); break;
      case Op::StoreArray: move(element(File::IndexedTemp, inst), last[0]); break;
      case Op::StoreSlice:
        add(Opcode::LdsWriteVec, Form::Lanewise, {.file = File::Memory, .lane = inst.lane}, {last[0]}).number = number;
        break;
      case Op::StoreShared: add(Opcode::LdsStore, Form::Scalar, {}, {word(inst.args[0]), last[0]}); break;
      default:
        add(Opcode::Fence, Form::Scalar, {}, {}).number =
            il::FenceThreads | il::FenceLds | (readsGlobal_ ? il::FenceMemory : 0);
    }
  }

  void controlFlow(const Inst& inst) {
    if (inst.op == Op::If) {
      branch(inst);
    } else if (inst.op == Op::Loop) {
      control(Opcode::WhileLoop);
      block(inst.imm);
      control(Opcode::EndLoop);
    } else {
      control(inst.op == Op::Break ? Opcode::Break : Opcode::Continue);
    }
  }

  void branch(const Inst& inst) {
    auto [test, isInverted] = condition(inst.args[0]);
    ir::BlockId first = inst.imm;
    ir::BlockId second = inst.imm + 1;
    if (function_.blocks[first].empty()) {
      std::swap(first, second);
      isInverted = !isInverted;
    }
    if (function_.blocks[first].size() == 1 && function_[function_.blocks[first][0]].op == Op::Break) {
      control(isInverted ? Opcode::BreakLogicalZ : Opcode::BreakLogicalNz, {test});
      return block(second);
    }
    control(isInverted ? Opcode::IfLogicalZ : Opcode::IfLogicalNz, {test});
    block(first);
    if (!function_.blocks[second].empty()) {
      control(Opcode::Else);
      block(second);
    }
    control(Opcode::EndIf);
  }

  const ir::Function& function_;
  bool optimizes_;
  Machine machine_;
  std::vector<Pair> words_;
  std::vector<bool> isDone_;
  std::vector<Value> nextInPack_, packHeads_;
  std::uint32_t pack_ = 0, origin_ = 0;
  Operand indexCopy_;
  std::uint32_t indexCopyPack_ = 0;
  Value copiedIndex_ = ir::noValue;
  bool readsGlobal_ = false;
};

}  // namespace

Machine selectInstructions(const ir::Function& function, bool optimizes) { return Selector(function, optimizes).run(); }

}  // namespace brcc::emit
