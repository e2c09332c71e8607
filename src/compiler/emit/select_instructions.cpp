#include <algorithm>
#include <set>
#include <utility>

#include "compiler/emit/machine.h"
#include "core/support/assert.h"

namespace brcc::emit {
namespace {

using il::File;
using il::Opcode;
using ir::Inst;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr std::uint32_t signBit = 0x80000000;

/// How far down a pack to look for lanes that are ready: twice a register's lanes. It keeps selection linear.
constexpr int packLookahead = 8;
/// A larger constant in `g[index + constant]` is more likely a negative one, which IL cannot write there.
constexpr std::uint64_t largestOffset = 1 << 16;

/// By `AtomicKind`.
constexpr std::array atomicsOfIl{il::Atomic::Add,  il::Atomic::And,  il::Atomic::Or,
                                 il::Atomic::Xor,  il::Atomic::Min,  il::Atomic::Max,
                                 il::Atomic::UMin, il::Atomic::UMax, il::Atomic::Exchange};

class Selector {
public:
  Selector(const ir::Function& function, signature::Form form, bool optimizes)
      : function_(function),
        isGeneral_(form >= signature::Form::General),
        isTiled_(form >= signature::Form::Serial),
        optimizes_(optimizes),
        words_(function.insts.size()),
        isDone_(function.insts.size()),
        isUsed_(function.insts.size()),
        nextInPack_(function.insts.size()),
        packHeads_(function.packCount + 1) {}

  Machine run() && {
    machine_.variableEnd = machine_.wordEnd = variableWord(function_.variables.size());
    std::size_t count = 0;
    function_.walk(ir::Function::entry, [&](Value value) {
      ++count;
      noteAccess(function_[value]);
      for (const Value operand : function_[value].operands()) isUsed_[operand] = true;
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
      Value lane = nextInPack_[value];
      for (int i = 0; i < packLookahead && lane != ir::noValue; ++i, lane = nextInPack_[lane]) {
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

  bool isZero(Value value) const { return function_.bitsOf(value) == 0; }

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
    current_ = value;
    translate(inst);
  }

  // NOLINTNEXTLINE(readability-function-size): one switch, so that a new operation cannot be missed.
  void translate(const Inst& inst) {
    using enum Opcode;
    const Value a = inst.args[0];
    const Value b = inst.args[1];
    const auto number = static_cast<std::uint32_t>(inst.imm);
    switch (inst.op) {
      case Op::IAdd: return onWords(inst, IAdd);
      case Op::IMul: return onWords(inst, IMul);
      case Op::SMulHigh: return onWords(inst, IMulHigh);
      case Op::UMulHigh: return onWords(inst, UMulHigh);
      case Op::UDiv: return onWords(inst, UDiv);
      case Op::URem: return onWords(inst, UMod);
      case Op::SMin: return onWords(inst, IMin);
      case Op::SMax: return onWords(inst, IMax);
      case Op::UMin: return onWords(inst, UMin);
      case Op::UMax: return onWords(inst, UMax);
      case Op::Shl: return onWords(inst, IShl);
      case Op::SShr: return onWords(inst, IShr);
      case Op::UShr: return onWords(inst, UShr);
      case Op::LimitIndex: return onWords(inst, IMin);
      case Op::And: return onWords(inst, And);
      case Op::Or: return onWords(inst, IOr);
      case Op::Xor: return onWords(inst, IXor);
      case Op::Not: return onWords(inst, INot);
      case Op::IEq: return onWords(inst, IEq);
      case Op::INe: return onWords(inst, INe);
      case Op::SLt: return onWords(inst, ILt);
      case Op::SGe: return onWords(inst, IGe);
      case Op::ULt: return onWords(inst, ULt);
      case Op::UGe: return onWords(inst, UGe);
      case Op::ISub: return subtract(a, b);
      case Op::Select: return choose(inst);

      case Op::FEq: return onReals(inst, Eq, DEq);
      case Op::FNe: return onReals(inst, Ne, DNe);
      case Op::FLt: return onReals(inst, Lt, DLt);
      case Op::FGe: return onReals(inst, Ge, DGe);
      case Op::FAdd: return onReals(inst, Add, DAdd);
      case Op::FSub: return onReals(inst, Sub, DAdd);
      case Op::FMul: return onReals(inst, MulIeee, DMul);
      case Op::FMulZero: return onWords(inst, Mul);
      case Op::FDiv: return onReals(inst, Div, DDiv);
      case Op::FMad: return onReals(inst, MadIeee, DMad);
      case Op::Fma: return onReals(inst, Fma, DMad);
      case Op::FMin: return onReals(inst, Min, DMin);
      case Op::FMax: return onReals(inst, Max, DMax);
      case Op::Floor: return onWords(inst, RoundNegInf);
      case Op::Ceil: return onWords(inst, RoundPlusInf);
      case Op::Trunc: return onWords(inst, RoundZ);
      case Op::Sqrt: return onReals(inst, SqrtVec, DSqrt);
      case Op::Rsqrt: return onWords(inst, RsqVec);
      case Op::Exp2: return onWords(inst, ExpVec);
      case Op::Log2: return onWords(inst, LogVec);
      case Op::Sin: return onWords(inst, SinVec);
      case Op::Cos: return onWords(inst, CosVec);
      case Op::SToF: return onWords(inst, IToF);
      case Op::UToF: return onWords(inst, UToF);
      case Op::FToS: return onWords(inst, FToI);
      case Op::FToU: return onWords(inst, FToU);
      case Op::Asin: return onWords(inst, Asin, Form::Scalar);
      case Op::Acos: return onWords(inst, Acos, Form::Scalar);
      case Op::FNeg:
      case Op::FAbs: return changeSign(inst);
      case Op::Widen: return definePair(add(FToD, Form::Doubles, newWord(), {word(a), word(a)}));
      case Op::Narrow: return onDoubles(inst, DToF);
      case Op::LongAdd: return onDoubles(inst, LAdd);
      case Op::LongSub: return onDoubles(inst, LSub);
      case Op::LongMul: return onDoubles(inst, LMul);
      case Op::LongAnd: return onDoubles(inst, LAnd);
      case Op::LongOr: return onDoubles(inst, LOr);
      case Op::LongXor: return onDoubles(inst, LXor);
      case Op::LongShl: return onDoubles(inst, LShl);
      case Op::LongSShr: return onDoubles(inst, LSShr);
      case Op::LongUShr: return onDoubles(inst, LUShr);

      // Registers have no types, and a bool is a mask already.
      case Op::Mask:
      case Op::AsFloat:
      case Op::AsInt:
      case Op::LowWord: return define(word(a));
      case Op::HighWord: return define(wordsOf(a)[1]);
      case Op::Opaque: return define(word(a), wordsOf(a)[1]);
      case Op::MakeLong:
      case Op::MakeDouble: return define(word(a), word(b));

      case Op::PixelCentre: return define({.file = File::Position, .lane = inst.lane});
      case Op::Pixel:
        return define(isGeneral_ ? Operand{.file = File::AbsoluteThread3d, .lane = inst.lane}
                                 : compute(FToI, {Operand{.file = File::Position, .lane = inst.lane}}));
      case Op::Thread: return define({.file = File::AbsoluteThread});
      case Op::Group: return define({.file = File::GroupId});
      case Op::ThreadInGroup: return define({.file = File::ThreadInGroup});

      case Op::LoadConstant: return loadConstant(inst);
      case Op::Sample: return fetch(inst, Sample, {word(a), word(b)});
      case Op::Read: return fetch(inst, Read, {word(a), word(b), word(inst.args[2]), word(inst.args[3])});
      case Op::StoreOutput: return move({.file = File::Output, .lane = inst.lane, .number = number}, word(a));
      case Op::LoadGlobal: return define(compute(Mov, {element(File::Global, inst)}));
      case Op::StoreGlobal: return move(element(File::Global, inst), word(b));
      case Op::LoadBuffer: return fetch(inst, UavLoad, {word(a), Operand::literal(0)});
      case Op::StoreBuffer: return storeElement(inst);
      case Op::LoadArray: return define(compute(Mov, {element(File::IndexedTemp, inst)}));
      case Op::StoreArray: return move(element(File::IndexedTemp, inst), word(b));
      case Op::LoadSlice: return fetch(inst, LdsReadVec, {word(a), word(b)});
      case Op::StoreSlice: return storeSlice(inst);
      case Op::LoadShared: return onWords(inst, LdsLoad, Form::Scalar);
      case Op::StoreShared: add(LdsStore, Form::Scalar, {}, {word(a), word(b)}); return;
      case Op::AtomicBuffer:
      case Op::AtomicShared: return isWide(inst.type) ? wideAtomic(inst) : atomic(inst);
      case Op::Barrier: return barrier();
      case Op::Get: return get(number);
      case Op::Set: return set(number, wordsOf(a));

      case Op::If: return branch(inst);
      case Op::Loop: return loop(inst);
      case Op::Discard: return control(DiscardLogicalNz, {compute(Mov, {Operand::literal(~0U)})});
      case Op::Break: return control(Break);
      case Op::Continue: return control(Continue);

      case Op::Const:
      case Op::RoundEven:
      case Op::Atan:
      case Op::Parameter:
      case Op::Fetch:
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
      case Op::Fence:
      case Op::CountOnes:
      case Op::LeadingZeros:
      case Op::ToIndex:
      case Op::FMadZero:
      case Op::Exp:
      case Op::Log:
      case Op::Tan:
      case Op::Pow: break;
    }
    BRCC_UNREACHABLE("only lifted IL has this operation");
  }

  /// Gives the instruction being selected its value.
  void define(Operand low, Operand high = {}) { words_[current_] = {low, high}; }
  void definePair(Operation& operation) {
    operation.highDestination = newWord().number;
    define(operation.destination, Operand::temp(operation.highDestination));
  }
  void move(Operand destination, Operand source) { add(Opcode::Mov, Form::Lanewise, destination, {source}); }

  void onWords(const Inst& inst, Opcode opcode, Form form = Form::Lanewise) {
    const Type type = function_[inst.args[0]].type;
    BRCC_ASSERT(type != Type::F64 && "math.br does what IL cannot do to doubles");
    const bool takesModifiers = type == Type::F32 || inst.op == Op::IAdd || inst.op == Op::SMax;
    Operation& operation = add(opcode, form, newWord(), {});
    for (const Value arg : inst.operands())
      operation.sources[operation.sourceCount++] = takesModifiers ? modified(arg) : word(arg);
    operation.isGatherIndex = inst.op == Op::LimitIndex;
    define(operation.destination);
  }

  void onDoubles(const Inst& inst, Opcode opcode) {
    Operation& operation = add(opcode, Form::Doubles, newWord(), {});
    for (const Value arg : inst.operands()) {
      const bool isNegated = optimizes_ && function_[arg].op == Op::FNeg && inst.op != Op::Narrow;
      const bool isSubtrahend = inst.op == Op::FSub && operation.sourceCount != 0;
      Pair words = wordsOf(isNegated ? function_[arg].args[0] : arg);
      if (!isWide(function_[arg].type)) words[1] = words[0];
      words[1].negate = isNegated != isSubtrahend;
      for (const Operand& part : words) operation.sources[operation.sourceCount++] = part;
    }
    // Comparisons are written with a pair's mask too.
    return inst.op == Op::Narrow ? define(operation.destination) : definePair(operation);
  }

  void onReals(const Inst& inst, Opcode forFloats, Opcode forDoubles) {
    return function_[inst.args[0]].type == Type::F64 ? onDoubles(inst, forDoubles) : onWords(inst, forFloats);
  }

  void subtract(Value a, Value b) {
    Operand subtrahend = word(b);
    if (isZero(a)) return define(compute(Opcode::INegate, {subtrahend}));
    subtrahend.negate = true;
    define(compute(Opcode::IAdd, {word(a), subtrahend}));
  }

  void choose(const Inst& inst) {
    const auto [test, isInverted] = condition(inst.args[0]);
    const Pair ifSet = wordsOf(inst.args[isInverted ? 2 : 1]);
    const Pair ifClear = wordsOf(inst.args[isInverted ? 1 : 2]);
    const Operand low = compute(Opcode::CmovLogical, {test, ifSet[0], ifClear[0]});
    define(low, isWide(inst.type) ? compute(Opcode::CmovLogical, {test, ifSet[1], ifClear[1]}) : Operand{});
  }

  void changeSign(const Inst& inst) {
    auto [low, high] = wordsOf(inst.args[0]);
    const bool isNegation = inst.op == Op::FNeg;
    if (inst.type == Type::F64) {
      const Operand mask = Operand::literal(isNegation ? signBit : ~signBit);
      return define(low, compute(isNegation ? Opcode::IXor : Opcode::And, {high, mask}));
    }
    low.negate = isNegation;
    define(compute(isNegation ? Opcode::Mov : Opcode::Abs, {low}));
  }

  /// A slot at a fixed place is an operand as it is.
  void loadConstant(const Inst& inst) {
    const Operand slot = element(File::Constant, inst);
    define(slot.index == 0 ? slot : compute(Opcode::Mov, {slot}));
  }

  void fetch(const Inst& inst, Opcode opcode, std::initializer_list<Operand> address) {
    Operation& operation = add(opcode, Form::Fetch, newWord(), address);
    operation.number = inst.imm;
    operation.lane = inst.lane;
    define(operation.destination);
  }

  /// A UAV takes a whole element at once, whose words come from the last lane to the first.
  void storeElement(const Inst& inst) {
    storedWords_.push_back(word(inst.args[2]));
    if (inst.lane != 0) return;
    Operation& operation = add(Opcode::UavStore, Form::Store, {}, {word(inst.args[0])});
    operation.number = inst.imm;
    for (; !storedWords_.empty(); storedWords_.pop_back())
      operation.sources[operation.sourceCount++] = storedWords_.back();
  }

  void storeSlice(const Inst& inst) {
    const Operand memory{.file = File::Memory, .lane = inst.lane};
    add(Opcode::LdsWriteVec, Form::Lanewise, memory, {word(inst.args[0])}).number = inst.imm;
  }

  Operand addressOf(const Inst& atomic) {
    const Operand index = word(atomic.args[0]);
    return atomic.op == Op::AtomicShared ? compute(Opcode::IShl, {index, Operand::literal(2)}) : index;
  }

  void wideAtomic(const Inst& inst) {
    using enum Opcode;
    const auto kind = static_cast<AtomicKind>(inst.lane);
    const bool isShared = inst.op == Op::AtomicShared;
    const Opcode opcode = kind == AtomicKind::Add    ? (isShared ? LdsLongAdd : UavLongAdd)
                          : kind == AtomicKind::FAdd ? (isShared ? LdsDoubleAdd : UavDoubleAdd)
                                                     : (isShared ? LdsLongCmp : UavLongCmp);
    const Operand address = addressOf(inst);
    Operation& operation = add(opcode, Form::WideAtomic, newWord(), {address, address});
    operation.number = inst.imm;
    for (unsigned i = 1; i < il::info(opcode).sources; ++i)
      for (const Operand& part : wordsOf(inst.args[i])) operation.sources[operation.sourceCount++] = part;
    definePair(operation);
  }

  void atomic(const Inst& inst) {
    using enum Opcode;
    const auto kind = static_cast<AtomicKind>(inst.lane);
    const bool isShared = inst.op == Op::AtomicShared;
    const bool exchanges = kind == AtomicKind::CompareExchange || kind == AtomicKind::FAdd;
    const bool reads = isUsed_[current_] || kind == AtomicKind::Exchange || kind == AtomicKind::CompareExchange;
    const Opcode opcode = exchanges ? (isShared ? LdsReadCmp : UavReadCmp)
                          : reads   ? (isShared ? LdsReadAtomic : UavReadAtomic)
                                    : (isShared ? LdsAtomic : UavAtomic);
    const Operand address = addressOf(inst);
    const Form form = kind == AtomicKind::FAdd ? Form::FloatAddition : Form::Atomic;
    Operation& operation = add(opcode, form, reads ? newWord() : Operand{}, {address, word(inst.args[1])});
    operation.number = inst.imm;
    if (!exchanges) operation.variant = static_cast<std::uint8_t>(atomicsOfIl[inst.lane]);
    if (kind == AtomicKind::CompareExchange) {
      operation.sources[operation.sourceCount++] = word(inst.args[2]);
      // Shared memory has what it expects first.
      if (isShared) std::swap(operation.sources[1], operation.sources[2]);
    }
    define(operation.destination);
  }

  void noteAccess(const Inst& inst) {
    if (inst.op == Op::LoadBuffer) loadedUavs_.insert(inst.imm);
    if (inst.op == Op::StoreBuffer) storedUavs_.insert(inst.imm);
    const bool isUavAccess = inst.op == Op::LoadBuffer || inst.op == Op::StoreBuffer;
    mayReadStores_ |= inst.op == Op::LoadGlobal || inst.op == Op::AtomicBuffer ||
                      (isUavAccess && loadedUavs_.contains(inst.imm) && storedUavs_.contains(inst.imm));
  }

  /// A fence on memory takes a GPU far longer than the barrier does. The threads of a tile need none.
  void barrier() {
    const std::uint32_t memories = il::FenceLds | (mayReadStores_ && !isTiled_ ? il::FenceMemory : 0);
    add(Opcode::Fence, Form::Scalar, {}, {}).number = il::FenceThreads | memories;
  }

  void get(ir::Variable variable) {
    const Word first = variableWord(variable);
    const Operand low = compute(Opcode::Mov, {Operand::temp(first)});
    define(low, isWide(function_.variables[variable]) ? compute(Opcode::Mov, {Operand::temp(first + 1)}) : Operand{});
  }

  void set(ir::Variable variable, const Pair& words) {
    const Word first = variableWord(variable);
    move(Operand::temp(first), words[0]);
    if (isWide(function_.variables[variable])) move(Operand::temp(first + 1), words[1]);
  }

  void loop(const Inst& inst) {
    control(Opcode::WhileLoop);
    block(inst.imm);
    control(Opcode::EndLoop);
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
  bool isGeneral_, isTiled_, optimizes_;
  Machine machine_;
  std::vector<Pair> words_;
  std::vector<bool> isDone_, isUsed_;
  std::vector<Value> nextInPack_, packHeads_;
  Value current_ = ir::noValue;
  std::uint32_t pack_ = 0, origin_ = 0;
  Operand indexCopy_;
  std::uint32_t indexCopyPack_ = 0;
  Value copiedIndex_ = ir::noValue;
  std::vector<Operand> storedWords_;
  std::set<std::uint64_t> loadedUavs_, storedUavs_;
  bool mayReadStores_ = false;
};

}  // namespace

Machine selectInstructions(const ir::Function& function, signature::Form form, bool optimizes) {
  return Selector(function, form, optimizes).run();
}

}  // namespace brcc::emit
