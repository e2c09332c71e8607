#include "compiler/lower/fold_laws.h"

#include <bit>
#include <cmath>

#include "compiler/lower/arithmetic.h"
#include "compiler/lower/places.h"
#include "core/opt/passes.h"

namespace brcc::lower {
namespace {

using ir::Op;
using sema::Storage;

/// A scratch shader that applies a reduction's body.
class Trial final : private Environment {
public:
  Trial(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics)
      : reduction_(reduction), library_(library), diagnostics_(diagnostics) {}

  const sema::Type& type() const {
    return (*std::ranges::find(reduction_.parameters, Storage::Stream, &sema::Variable::storage))->type;
  }

  /// The words of a value whose every component is `number`.
  Values filled(const sema::Type& type, double number) {
    Values words;
    Places::forEachLeaf(type, true, 0, [&](const sema::Type& leaf, std::uint32_t) {
      const ir::Value component = constantOf(b_, leaf.scalar, number);
      words.append(toWords(b_, Values(leaf.width, component)));
    });
    return words;
  }

  /// The words of a value that nothing is known of.
  Values unknown(std::size_t words) {
    return b_.lanes(words, [&](unsigned) { return b_.access(Op::LoadConstant, 0, 0, b_.i32(unknowns_++)); });
  }

  /// `valueOf(parameter)` gives the words of the kernel's other parameters.
  Values fold(const Values& total, const Values& element, const auto& valueOf) {
    std::vector<Values> arguments;
    std::size_t result = 0;
    for (const sema::Variable* parameter : reduction_.parameters) {
      if (isCopiedBack(parameter->storage)) result = arguments.size();
      const Storage storage = parameter->storage;
      arguments.push_back(storage == Storage::Stream  ? element
                          : isCopiedBack(storage)     ? total
                          : storage == Storage::Value ? valueOf(*parameter)
                                                      : Values());
    }
    lowerKernel(reduction_, arguments, b_, *this, library_, diagnostics_);
    return arguments[result];
  }

  void keep(const Values& words) {
    for (const ir::Value word : words) b_.access(Op::StoreOutput, kept_++, 0, word);
  }

  /// What the optimiser makes of each word that was kept.
  Values outcome() {
    opt::optimize(function_);
    Values words(kept_);
    function_.walk(ir::Function::entry, [&](ir::Value value) {
      if (function_[value].op == Op::StoreOutput) words[function_[value].imm] = function_[value].args[0];
    });
    return words;
  }

  /// The component that starts at `word`, if it is known.
  std::optional<double> numberAt(const ir::Value* word, sema::Scalar scalar) const {
    const auto low = function_.bitsOf(word[0]);
    const auto high = wordsOf(scalar) == 2 ? function_.bitsOf(word[1]) : 0;
    if (!low || !high) return std::nullopt;
    const auto bits = static_cast<std::uint32_t>(*low);
    if (scalar == sema::Scalar::Double) return std::bit_cast<double>(*high << 32 | bits);
    if (isLong(scalar)) return static_cast<double>(static_cast<std::int64_t>(*high << 32 | bits));
    if (scalar == sema::Scalar::Float) return std::bit_cast<float>(bits);
    return isSigned(scalar) ? static_cast<double>(static_cast<std::int32_t>(bits)) : bits;
  }

  /// If the word is the lesser or the greater of two numbers, chosen by comparing them, gives those in a fixed order.
  std::optional<std::array<ir::Value, 2>> candidatesFor(ir::Value word) const {
    const ir::Inst& choice = function_[beforeCasts(word)];
    if (choice.op != Op::Select) return std::nullopt;
    const ir::Inst& test = function_[choice.args[0]];
    constexpr std::array orderings{Op::FLt, Op::FGe, Op::SLt, Op::SGe, Op::ULt, Op::UGe};
    const std::array compared{beforeCasts(test.args[0]), beforeCasts(test.args[1])};
    const std::array chosen{beforeCasts(choice.args[1]), beforeCasts(choice.args[2])};
    if (std::ranges::count(orderings, test.op) == 0 || !std::ranges::is_permutation(compared, chosen))
      return std::nullopt;
    return std::array{std::ranges::min(chosen), std::ranges::max(chosen)};
  }

private:
  ir::Value beforeCasts(ir::Value value) const {
    constexpr std::array casts{Op::AsFloat, Op::AsInt, Op::LowWord, Op::HighWord};
    return std::ranges::count(casts, function_[value].op) != 0 ? beforeCasts(function_[value].args[0]) : value;
  }

  Values position() override { return unknown(4); }
  Values positionIn(const sema::Variable& /*stream*/) override { return unknown(4); }
  Values load(const StreamAccess& access) override { return unknown(access.words.size()); }
  void store(const StreamAccess& /*access*/, const Values& /*words*/) override {}
  ir::Value atomic(const StreamAccess& /*access*/, const Atomic& /*atomic*/) override { return unknown(1)[0]; }
  ir::Value isInDomain() override { return b_.boolean(true); }
  void print(std::uint32_t /*message*/, const Values& /*words*/) override {}
  void failAssertion(std::uint32_t /*message*/) override {}
  std::optional<unsigned> constantBufferOf(const sema::Variable& /*array*/) override { return std::nullopt; }

  const sema::Function& reduction_;
  MathLibrary& library_;
  Diagnostics& diagnostics_;
  ir::Function function_;
  VectorBuilder b_{function_};
  std::uint32_t unknowns_ = 0, kept_ = 0;
};

bool givesWhatItTakes(const sema::Function& reduction, const sema::Type& taken) {
  const auto isResult = [](const sema::Variable* parameter) { return isCopiedBack(parameter->storage); };
  return (*std::ranges::find_if(reduction.parameters, isResult))->type == taken;
}

/// Rounding alone does not break the law.
bool differ(double a, double b, sema::Scalar scalar) {
  constexpr double tolerance = 1e-3;
  return isReal(scalar) ? std::abs(a - b) > tolerance * std::max(std::abs(a), std::abs(b)) : a != b;
}

/// Says whether it warned.
bool tryGroupings(const sema::Function& reduction, Trial& trial, std::array<int, 3> sample, Diagnostics& diagnostics) {
  constexpr int someConstant = 7;
  const auto valueOf = [&](const sema::Variable& parameter) { return trial.filled(parameter.type, someConstant); };
  const Values x = trial.filled(trial.type(), sample[0]), y = trial.filled(trial.type(), sample[1]),
               z = trial.filled(trial.type(), sample[2]);
  trial.keep(trial.fold(trial.fold(x, y, valueOf), z, valueOf));
  trial.keep(trial.fold(x, trial.fold(y, z, valueOf), valueOf));

  const Values words = trial.outcome();
  bool hasWarned = false;
  Places::forEachLeaf(trial.type(), true, 0, [&](const sema::Type& leaf, std::uint32_t first) {
    for (std::uint32_t word = first; word < first + leaf.wordCount() && !hasWarned;
         word += leaf.wordCount() / leaf.width) {
      const auto left = trial.numberAt(&words[word], leaf.scalar);
      const auto right = trial.numberAt(&words[x.size() + word], leaf.scalar);
      if (!left || !right || !differ(*left, *right, leaf.scalar)) continue;
      diagnostics.report<Diag::NotAFold>(reduction.range, reduction.name, fmt::format("{:g}", *left),
                                         fmt::format("{:g}", *right),
                                         fmt::format("{}, {} and {}", sample[0], sample[1], sample[2]));
      hasWarned = true;
    }
  });
  return hasWarned;
}

}  // namespace

void checkAssociative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics) {
  Trial positives(reduction, library, diagnostics);
  if (!givesWhatItTakes(reduction, positives.type())) return;
  if (tryGroupings(reduction, positives, {3, 5, 2}, diagnostics)) return;
  // Many a fold of integers, such as a sum modulo n, is meant for natural numbers alone.
  if (!positives.type().isNumeric() || positives.type().isInteger()) return;
  Trial mixed(reduction, library, diagnostics);
  tryGroupings(reduction, mixed, {2, -5, 1}, diagnostics);
}

bool isCommutative(const sema::Function& reduction, MathLibrary& library, Diagnostics& diagnostics) {
  Trial trial(reduction, library, diagnostics);
  if (!givesWhatItTakes(reduction, trial.type())) return false;
  const std::size_t size = trial.type().wordCount();
  const auto valueOf = [&](const sema::Variable& parameter) { return trial.unknown(parameter.type.wordCount()); };
  const Values x = trial.unknown(size), y = trial.unknown(size);
  trial.keep(trial.fold(x, y, valueOf));
  trial.keep(trial.fold(y, x, valueOf));
  const Values words = trial.outcome();
  return std::ranges::equal(std::span(words).first(size), std::span(words).last(size), [&](ir::Value a, ir::Value b) {
    return a == b || (trial.candidatesFor(a) && trial.candidatesFor(a) == trial.candidatesFor(b));
  });
}

}  // namespace brcc::lower
