#include "runtime/lift/passes/retype.h"

#include "core/ir/editor.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each level of nested selects doubles the work of rejoining them.
constexpr unsigned maxSelectDepth = 4;

/// Where the word of an old variable lives now. Any choice is correct, but for `Bool`, which must lose no bits.
struct Home {
  enum class Part : std::uint8_t { Unchanged, Float, Bool, Low, High };
  Part part = Part::Unchanged;
  Variable variable = 0;
};

class Retyper {
public:
  explicit Retyper(Code& code) : e_(code.function), f_(code.function), homes_(f_.variables.size()) {}

  bool run() {
    f_.walk(Function::entry, [&](Value value) { findJoinedWords(f_[value]); });
    findPairedSets();
    f_.walk(Function::entry, [&](Value value) { findFloats(f_[value]); });
    findConditions();
    e_.rewrite([&](const Inst& inst) {
      const std::optional<Value> replacement = replace(inst);
      changed_ |= replacement.has_value();
      return replacement;
    });
    return changed_;
  }

private:
  using Part = Home::Part;

  bool isFree(Variable variable) const {
    return f_.variables[variable] == Type::I32 && homes_[variable].part == Part::Unchanged;
  }
  bool is(Value value, Op op) const { return f_[value].op == op; }

  void pair(Variable low, Variable high, Type type) {
    if (low == high || !isFree(low) || !isFree(high)) return;
    const Variable whole = f_.addVariable(type);
    homes_[low] = {Part::Low, whole};
    homes_[high] = {Part::High, whole};
  }

  void findJoinedWords(const Inst& inst) {
    if ((inst.op == Op::MakeDouble || inst.op == Op::MakeLong) && is(inst.args[0], Op::Get) &&
        is(inst.args[1], Op::Get)) {
      pair(f_[inst.args[0]].imm, f_[inst.args[1]].imm, inst.type);
    }
  }

  void findPairedSets() {
    std::unordered_map<Value, Variable> lowOf;
    f_.walk(Function::entry, [&](Value value) {
      const Inst& inst = f_[value];
      if (inst.op != Op::Set) return;
      if (const Value whole = f_.operandOf(inst.args[0], Op::LowWord)) lowOf[whole] = inst.imm;
      const auto low = lowOf.find(f_.operandOf(inst.args[0], Op::HighWord));
      if (low != lowOf.end()) pair(low->second, inst.imm, f_[low->first].type);
    });
  }

  void findFloats(const Inst& inst) {
    const bool isSet = inst.op == Op::Set && is(inst.args[0], Op::AsInt);
    if (!isSet && !(inst.op == Op::AsFloat && is(inst.args[0], Op::Get))) return;
    const Variable variable = isSet ? inst.imm : f_[inst.args[0]].imm;
    if (isFree(variable)) homes_[variable] = {Part::Float, f_.addVariable(Type::F32)};
  }

  bool isCondition(Value value) const {
    return is(value, Op::Mask) || f_.bitsOf(value) == 0 || f_.bitsOf(value) == ~0U;
  }

  void findConditions() {
    std::vector<bool> holdsOther(homes_.size());
    f_.walk(Function::entry, [&](Value value) {
      if (is(value, Op::Set) && !isCondition(f_[value].args[0])) holdsOther[f_[value].imm] = true;
    });
    for (Variable variable = 0; variable < homes_.size(); ++variable) {
      if (isFree(variable) && !holdsOther[variable]) homes_[variable] = {Part::Bool, f_.addVariable(Type::Bool)};
    }
  }

  Value isSet(Value word) { return e_.op(Op::INe, word, e_.i32(0)); }

  std::optional<Value> replace(const Inst& inst) {
    switch (inst.op) {
      case Op::Get: return read(homes_[inst.imm]);
      case Op::Set: return write(homes_[inst.imm], inst.args[0]);
      case Op::Select: return retypeSelect(inst.args[0], inst.args[1], inst.args[2]);
      case Op::MakeDouble:
      case Op::MakeLong: return rejoin(inst.op, inst.args[0], inst.args[1]);
      default: return std::nullopt;
    }
  }

  std::optional<Value> read(const Home& home) {
    if (home.part == Part::Unchanged) return std::nullopt;
    constexpr std::array casts{Op::AsInt, Op::Mask, Op::LowWord, Op::HighWord};
    return e_.op(casts[static_cast<unsigned>(home.part) - 1], e_.get(home.variable));
  }

  std::optional<Value> write(const Home& home, Value word) {
    const Op join =
        home.part != Part::Unchanged && f_.variables[home.variable] == Type::I64 ? Op::MakeLong : Op::MakeDouble;
    Value value = noValue;
    switch (home.part) {
      case Part::Unchanged: return std::nullopt;
      case Part::Float: value = e_.op(Op::AsFloat, word); break;
      case Part::Bool: value = isSet(word); break;
      case Part::Low: value = e_.op(join, word, e_.op(Op::HighWord, e_.get(home.variable))); break;
      case Part::High: value = e_.op(join, e_.op(Op::LowWord, e_.get(home.variable)), word); break;
    }
    e_.set(home.variable, value);
    return noValue;
  }

  std::optional<Value> retypeSelect(Value condition, Value a, Value b) {
    if (is(a, Op::AsInt) || is(b, Op::AsInt)) {
      const Value first = e_.op(Op::AsFloat, a);
      return e_.op(Op::AsInt, e_.op(Op::Select, condition, first, e_.op(Op::AsFloat, b)));
    }
    if (f_[a].type != Type::I32 || !isCondition(a) || !isCondition(b)) return std::nullopt;
    const Value first = isSet(a);
    return e_.op(Op::Mask, e_.op(Op::Select, condition, first, isSet(b)));
  }

  /// Sees a select, a negation or a magnitude that was done word by word.
  std::optional<Value> rejoin(Op join, Value low, Value high, unsigned depth = 0) {
    const Inst top = f_[high];
    if (const Value whole = f_.operandOf(low, Op::LowWord); join == Op::MakeDouble && f_[whole].type == Type::F64 &&
                                                            info(top.op).arity == 2 &&
                                                            f_.operandOf(top.args[0], Op::HighWord) == whole) {
      if (top.op == Op::Xor && f_.bitsOf(top.args[1]) == 1U << 31) return e_.op(Op::FNeg, whole);
      if (top.op == Op::And && f_.bitsOf(top.args[1]) == ~0U >> 1) return e_.op(Op::FAbs, whole);
    }
    const Inst bottom = f_[low];
    if (top.op != Op::Select || bottom.op != Op::Select || top.args[0] != bottom.args[0] || depth == maxSelectDepth)
      return std::nullopt;
    const auto side = [&](unsigned i) {
      const std::optional<Value> whole = rejoin(join, bottom.args[i], top.args[i], depth + 1);
      return whole ? *whole : e_.op(join, bottom.args[i], top.args[i]);
    };
    const Value first = side(1);
    return e_.op(Op::Select, top.args[0], first, side(2));
  }

  Editor e_;
  Function& f_;
  std::vector<Home> homes_;
  bool changed_ = false;
};

}  // namespace

bool retype(Code& code) { return Retyper(code).run(); }

}  // namespace brcc::lift
