#include "compiler/lower/reduction_body.h"

#include <cmath>

#include "compiler/lower/places.h"
#include "core/opt/fold.h"
#include "core/opt/passes.h"

namespace brcc::lower {
namespace {

using ir::Op;
using sema::Number;
using sema::Scalar;
using sema::Storage;

/// The body finds its inputs in constant buffers. A constant or a gather is in `Drawn` plus its scalar type.
enum Buffer : std::uint8_t { Total, Element, Drawn };

const sema::Type& elementTypeOf(const sema::Function& reduction) {
  return (*std::ranges::find(reduction.parameters, Storage::Stream, &sema::Variable::storage))->type;
}

std::vector<Scalar> scalarsOf(const sema::Type& type) {
  std::vector<Scalar> scalars;
  Places::forEachLeaf(type, true, 0, [&](const sema::Type& leaf, std::uint32_t) {
    scalars.insert(scalars.end(), leaf.width, leaf.scalar);
  });
  return scalars;
}

std::uint64_t encode(Number value, Scalar scalar) {
  if (scalar == Scalar::Float) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return scalar == Scalar::Double ? std::bit_cast<std::uint64_t>(static_cast<double>(value))
                                  : sema::bitsOfInteger(value);
}

Number decode(const std::uint32_t* words, Scalar scalar) {
  if (scalar == Scalar::Float) return std::bit_cast<float>(words[0]);
  if (wordsOf(scalar) == 1) return isSigned(scalar) ? Number(static_cast<std::int32_t>(words[0])) : Number(words[0]);
  const std::uint64_t bits = std::uint64_t{words[1]} << 32 | words[0];
  if (scalar == Scalar::Double) return std::bit_cast<double>(bits);
  return isSigned(scalar) ? Number(static_cast<std::int64_t>(bits)) : Number(bits);
}

/// Lowers the body into a function of its own.
class Trial final : private Environment {
public:
  Trial(const sema::Function& reduction, ir::Function& function, MathLibrary& library, Diagnostics& diagnostics)
      : reduction_(reduction), library_(library), diagnostics_(diagnostics), b_(function) {}

  /// Stores the words of the new result in the next outputs.
  void apply(Buffer total, Buffer element) {
    std::vector<Values> arguments;
    std::size_t result = 0;
    for (const sema::Variable* parameter : reduction_.parameters) {
      if (isCopiedBack(parameter->storage)) result = arguments.size();
      Values& words = arguments.emplace_back();
      if (parameter->storage == Storage::Value) {
        for (const Scalar scalar : scalarsOf(parameter->type)) {
          const ir::Value key = b_.i32(keyOf(*parameter, words.size()));
          for (unsigned word = 0; word < wordsOf(scalar); ++word) words.push_back(drawn(scalar, word, key));
        }
      } else if (!parameter->type.isArray()) {
        const Buffer buffer = parameter->storage == Storage::Stream ? element : total;
        while (words.size() < parameter->type.wordCount())
          words.push_back(b_.access(Op::LoadConstant, buffer, 0, b_.i32(words.size())));
      }
    }
    lowerKernel(reduction_, arguments, b_, *this, library_, diagnostics_);
    for (const ir::Value word : arguments[result]) b_.access(Op::StoreOutput, outputs_++, 0, word);
  }

private:
  std::uint32_t keyOf(const sema::Variable& parameter, std::uint64_t part) const {
    return scramble(part << 16 |
                    (std::ranges::find(reduction_.parameters, &parameter) - reduction_.parameters.begin()));
  }
  ir::Value drawn(Scalar scalar, unsigned word, ir::Value key) {
    return b_.access(Op::LoadConstant, Drawn + static_cast<unsigned>(scalar), word, key);
  }

  Values load(const StreamAccess& access) override {
    ir::Value place = b_.i32(0);
    for (const Index index : access.indices) {
      const ir::Value row = b_.op(Op::IMul, place, b_.i32(8191));
      place = b_.op(Op::IAdd, row, asInteger(b_, index));
    }
    const Scalar scalar = elementOf(access.parameter->type).leaves[access.leaf].type.scalar;
    Values words;
    for (const unsigned word : access.words) {
      const ir::Value key = b_.i32(keyOf(*access.parameter, 4 * access.leaf + word / wordsOf(scalar)));
      words.push_back(drawn(scalar, word % wordsOf(scalar), b_.op(Op::IAdd, place, key)));
    }
    return words;
  }

  Values extentOf(const sema::Variable& array) override {
    return b_.lanes(4, [&](unsigned axis) { return drawn(Scalar::UInt, 0, b_.i32(~keyOf(array, axis))); });
  }

  // The checker keeps a reduction from the rest.
  Values position() override { return {}; }
  Values positionIn(const sema::Variable& /*stream*/) override { return {}; }
  void store(const StreamAccess& /*access*/, const Values& /*words*/) override {}
  ir::Value atomic(const StreamAccess& /*access*/, const Atomic& /*atomic*/) override { return b_.i32(0); }
  ir::Value isInDomain() override { return b_.boolean(true); }
  void print(std::uint32_t /*message*/, const Values& /*words*/) override {}
  void failAssertion(std::uint32_t /*message*/) override {}
  std::optional<unsigned> constantBufferOf(const sema::Variable& /*array*/) override { return std::nullopt; }

  const sema::Function& reduction_;
  MathLibrary& library_;
  Diagnostics& diagnostics_;
  VectorBuilder b_;
  std::uint32_t outputs_ = 0;
};

/// For the operations that the optimiser leaves to the engines.
std::optional<float> approximate(Op op, float x) {
  switch (op) {
    case Op::Rsqrt: return 1 / std::sqrt(x);
    case Op::Exp2: return std::exp2(x);
    case Op::Log2: return std::log2(x);
    case Op::Sin: return std::sin(x);
    case Op::Cos: return std::cos(x);
    case Op::Asin: return std::asin(x);
    case Op::Acos: return std::acos(x);
    default: return std::nullopt;
  }
}

ir::Value beforeCasts(const ir::Function& function, ir::Value value) {
  constexpr std::array casts{Op::AsFloat, Op::AsInt, Op::LowWord, Op::HighWord};
  return std::ranges::count(casts, function[value].op) != 0 ? beforeCasts(function, function[value].args[0]) : value;
}

/// If the word is the lesser or the greater of two numbers, chosen by comparing them, gives those in a fixed order.
std::optional<std::array<ir::Value, 2>> candidatesFor(const ir::Function& f, ir::Value word) {
  const ir::Inst& choice = f[beforeCasts(f, word)];
  if (choice.op != Op::Select) return std::nullopt;
  const ir::Inst& test = f[choice.args[0]];
  constexpr std::array orderings{Op::FLt, Op::FGe, Op::SLt, Op::SGe, Op::ULt, Op::UGe};
  const std::array compared{beforeCasts(f, test.args[0]), beforeCasts(f, test.args[1])};
  const std::array chosen{beforeCasts(f, choice.args[1]), beforeCasts(f, choice.args[2])};
  if (std::ranges::count(orderings, test.op) == 0 || !std::ranges::is_permutation(compared, chosen))
    return std::nullopt;
  return std::array{std::ranges::min(chosen), std::ranges::max(chosen)};
}

}  // namespace

class ReductionBody::Interpreter {
public:
  Interpreter(ReductionBody& body, const Components& total, const Components& element, Circumstances circumstances)
      : body_(body),
        f_(body.function_),
        circumstances_(circumstances),
        inputs_{body.wordsOf(total), body.wordsOf(element)},
        outputs_(inputs_[Total].size()),
        values_(f_.insts.size()),
        variables_(f_.variables.size()) {
    for (const std::uint32_t slots : f_.arrays) arrays_.emplace_back(4 * slots);
  }

  std::optional<Values> run() && {
    return run(ir::Function::entry) == Flow::Onward ? std::optional(std::move(outputs_)) : std::nullopt;
  }

private:
  static constexpr std::uint64_t maxSteps = 250'000;

  enum class Flow : std::uint8_t { Onward, Break, Continue, Stuck };
  struct Cell {
    std::uint64_t bits = 0;
    bool isOfTotal = false;  ///< The result so far has gone into it.
  };

  Cell operator[](ir::Value value) const { return f_.isConstant(value) ? Cell{f_[value].imm} : values_[value]; }

  Flow run(ir::BlockId block) {
    body_.steps_ += f_.blocks[block].size() + 1;
    if (body_.steps_ > lastStep_) return Flow::Stuck;
    for (const ir::Value value : f_.blocks[block]) {
      if (const Flow flow = step(value); flow != Flow::Onward) return flow;
    }
    return Flow::Onward;
  }

  Flow step(ir::Value value) {
    const ir::Inst& inst = f_[value];
    const Cell a = (*this)[inst.args[0]], b = (*this)[inst.args[1]];
    switch (inst.op) {
      case Op::If: return run(inst.imm + (a.bits == 0));
      case Op::Loop: return loop(inst.imm);
      case Op::Break: return Flow::Break;
      case Op::Continue: return Flow::Continue;
      case Op::Get: values_[value] = variables_[inst.imm]; break;
      case Op::Set: variables_[inst.imm] = a; break;
      case Op::LoadArray: values_[value] = wordOfArray(inst, a); break;
      case Op::StoreArray: wordOfArray(inst, a) = b; break;
      case Op::LoadConstant: values_[value] = input(inst, a); break;
      case Op::StoreOutput: outputs_[inst.imm] = a.bits; break;
      case Op::Opaque: values_[value] = a; break;
      default: return compute(value, a, b, (*this)[inst.args[2]]);
    }
    return Flow::Onward;
  }

  Flow loop(ir::BlockId block) {
    for (;;) {
      const Flow flow = run(block);
      if (flow == Flow::Break) return Flow::Onward;
      if (flow == Flow::Stuck) return flow;
    }
  }

  Cell& wordOfArray(const ir::Inst& access, Cell slot) {
    return arrays_[access.imm][4 * (slot.bits % f_.arrays[access.imm]) + access.lane];
  }

  Cell input(const ir::Inst& load, Cell key) const {
    if (load.imm < Drawn) return {inputs_[load.imm][key.bits], load.imm == Total};
    const auto scalar = static_cast<Scalar>(load.imm - Drawn);
    const std::uint64_t bits = encode(body_.draw_(scalar, circumstances_.seed ^ key.bits), scalar);
    return {static_cast<std::uint32_t>(bits >> 32 * load.lane), key.isOfTotal};
  }

  Flow compute(ir::Value value, Cell a, Cell b, Cell c) {
    const ir::Inst& inst = f_[value];
    const ir::Type operands = f_[inst.args[0]].type;
    std::optional<std::uint64_t> bits =
        inst.op == Op::Select ? (a.bits != 0 ? b : c).bits : opt::fold(inst.op, operands, a.bits, b.bits, c.bits);
    if (!bits) {
      const std::optional<float> result =
          approximate(inst.op, std::bit_cast<float>(static_cast<std::uint32_t>(a.bits)));
      if (!result) return Flow::Stuck;
      bits = std::bit_cast<std::uint32_t>(*result);
    }
    const bool isOfTotal = a.isOfTotal || b.isOfTotal || c.isOfTotal;
    // A test for NaN needs no help, and `min` on doubles has one.
    const bool mayFlip = circumstances_.flipsConditions && inst.type == ir::Type::Bool && operands != ir::Type::Bool &&
                         !isOfTotal && inst.args[0] != inst.args[1] && !countsLoop(inst);
    values_[value] = {*bits ^ (mayFlip && scramble(circumstances_.seed + value) % 2 == 0), isOfTotal};
    return Flow::Onward;
  }

  /// A loop over the fields of an array must run as it is written.
  bool countsLoop(const ir::Inst& comparison) const {
    const ir::Inst &first = f_[comparison.args[0]], &second = f_[comparison.args[1]];
    const bool orders = comparison.op != Op::IEq && comparison.op != Op::INe && first.type == ir::Type::I32;
    return orders && (first.op == Op::Get || second.op == Op::Get);
  }

  ReductionBody& body_;
  const ir::Function& f_;
  Circumstances circumstances_;
  const std::uint64_t lastStep_ = body_.steps_ + maxSteps;
  std::array<Values, 2> inputs_;
  Values outputs_;
  llvm::SmallVector<Cell, 64> values_, variables_;
  std::vector<std::vector<Cell>> arrays_;
};

ReductionBody::ReductionBody(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics, Draw draw)
    : draw_(std::move(draw)), scalars_(scalarsOf(elementTypeOf(reduction))) {
  Trial(reduction, function_, library, diagnostics).apply(Total, Element);
  opt::optimize(function_);
}

Values ReductionBody::wordsOf(const Components& components) const {
  Values words;
  for (std::size_t i = 0; i < scalars_.size(); ++i) {
    const std::uint64_t bits = encode(components[i], scalars_[i]);
    for (unsigned word = 0; word < signature::wordsOf(scalars_[i]); ++word) words.push_back(bits >> 32 * word);
  }
  return words;
}

std::optional<Components> ReductionBody::apply(const Components& total, const Components& element,
                                               Circumstances circumstances) {
  const std::optional<Values> words = Interpreter(*this, total, element, circumstances).run();
  if (!words) return std::nullopt;
  Components result;
  const std::uint32_t* next = words->data();
  for (const Scalar scalar : scalars_) {
    result.push_back(decode(next, scalar));
    next += signature::wordsOf(scalar);
  }
  return result;
}

bool isCommutative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics) {
  ir::Function f;
  Trial trial(reduction, f, library, diagnostics);
  trial.apply(Total, Element);
  trial.apply(Element, Total);
  opt::optimize(f);
  const std::size_t size = elementTypeOf(reduction).wordCount();
  std::vector<ir::Value> words(2 * size);
  f.walk(ir::Function::entry, [&](ir::Value value) {
    if (f[value].op == Op::StoreOutput) words[f[value].imm] = f[value].args[0];
  });
  return std::ranges::equal(std::span(words).first(size), std::span(words).last(size), [&](ir::Value a, ir::Value b) {
    return a == b || (candidatesFor(f, a) && candidatesFor(f, a) == candidatesFor(f, b));
  });
}

}  // namespace brcc::lower
