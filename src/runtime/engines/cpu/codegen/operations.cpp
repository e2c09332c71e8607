#include "runtime/engines/cpu/codegen/operations.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include <numbers>

#include "core/support/assert.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

class Operation {
public:
  Operation(Gang& gang, Value* a, Value* b, Value* c) : g_(gang), a_(a), b_(b), c_(c) {}

  Value* emit(Op op) {
    switch (op) {
      case Op::IAdd: return g_.CreateAdd(a_, b_);
      case Op::ISub: return g_.CreateSub(a_, b_);
      case Op::IMul: return g_.CreateMul(a_, b_);
      case Op::SMulHigh: return highProduct(true);
      case Op::UMulHigh: return highProduct(false);
      case Op::UDiv: return divide(false);
      case Op::URem: return divide(true);
      case Op::SMin: return g_.CreateBinaryIntrinsic(Intrinsic::smin, a_, b_);
      case Op::SMax: return g_.CreateBinaryIntrinsic(Intrinsic::smax, a_, b_);
      case Op::UMin: return g_.CreateBinaryIntrinsic(Intrinsic::umin, a_, b_);
      case Op::UMax: return g_.CreateBinaryIntrinsic(Intrinsic::umax, a_, b_);
      case Op::Shl: return g_.CreateShl(a_, g_.CreateAnd(b_, 31));
      case Op::SShr: return g_.CreateAShr(a_, g_.CreateAnd(b_, 31));
      case Op::UShr: return g_.CreateLShr(a_, g_.CreateAnd(b_, 31));
      case Op::And: return g_.CreateAnd(a_, b_);
      case Op::Or: return g_.CreateOr(a_, b_);
      case Op::Xor: return g_.CreateXor(a_, b_);
      case Op::Not: return g_.CreateNot(a_);
      case Op::CountOnes: return g_.CreateUnaryIntrinsic(Intrinsic::ctpop, a_);
      case Op::LeadingZeros: return g_.CreateBinaryIntrinsic(Intrinsic::ctlz, a_, g_.getFalse());
      case Op::IEq: return compare(llvm::CmpInst::ICMP_EQ);
      case Op::INe: return compare(llvm::CmpInst::ICMP_NE);
      case Op::SLt: return compare(llvm::CmpInst::ICMP_SLT);
      case Op::SGe: return compare(llvm::CmpInst::ICMP_SGE);
      case Op::ULt: return compare(llvm::CmpInst::ICMP_ULT);
      case Op::UGe: return compare(llvm::CmpInst::ICMP_UGE);
      case Op::Select: return g_.choose(a_, b_, c_);
      case Op::FEq: return compare(llvm::CmpInst::FCMP_OEQ);
      case Op::FNe: return compare(llvm::CmpInst::FCMP_UNE);
      case Op::FLt: return compare(llvm::CmpInst::FCMP_OLT);
      case Op::FGe: return compare(llvm::CmpInst::FCMP_OGE);
      case Op::FAdd: return g_.CreateFAdd(a_, b_);
      case Op::FSub: return g_.CreateFSub(a_, b_);
      case Op::FMul: return g_.CreateFMul(a_, b_);
      case Op::FMulZero: return legacyProduct();
      case Op::FMadZero: return legacyMad();
      case Op::FDiv: return g_.CreateFDiv(a_, b_);
      case Op::FMad: return fused(a_, b_, c_);
      case Op::FNeg: return g_.CreateFNeg(a_);
      case Op::FAbs: return g_.CreateUnaryIntrinsic(Intrinsic::fabs, a_);
      case Op::FMin: return extreme(true);
      case Op::FMax: return extreme(false);
      case Op::Floor: return g_.CreateUnaryIntrinsic(Intrinsic::floor, a_);
      case Op::Ceil: return g_.CreateUnaryIntrinsic(Intrinsic::ceil, a_);
      case Op::Trunc: return g_.CreateUnaryIntrinsic(Intrinsic::trunc, a_);
      case Op::RoundEven: return g_.CreateUnaryIntrinsic(Intrinsic::rint, a_);
      case Op::Sqrt: return g_.CreateUnaryIntrinsic(Intrinsic::sqrt, a_);
      case Op::SToF: return g_.CreateSIToFP(a_, like(g_.getFloatTy()));
      case Op::UToF: return g_.CreateUIToFP(a_, like(g_.getFloatTy()));
      case Op::FToS: return toSigned();
      case Op::FToU: return toUnsigned();
      case Op::ToIndex: return toIndex();
      case Op::Widen: return g_.CreateFPExt(a_, like(g_.getDoubleTy()));
      case Op::Narrow: return g_.CreateFPTrunc(a_, like(g_.getFloatTy()));
      case Op::Mask: return g_.CreateSExt(a_, like(g_.getInt32Ty()));
      case Op::AsFloat: return g_.CreateBitCast(a_, like(g_.getFloatTy()));
      case Op::AsInt: return g_.CreateBitCast(a_, like(g_.getInt32Ty()));
      case Op::MakeDouble: return g_.CreateBitCast(joinWords(), like(g_.getDoubleTy()));
      case Op::MakeLong: return joinWords();
      case Op::LowWord: return wordOfWide(0);
      case Op::HighWord: return wordOfWide(1);
      case Op::LongAdd: return g_.CreateBinOp(llvm::Instruction::Add, a_, b_);
      case Op::LongSub: return g_.CreateBinOp(llvm::Instruction::Sub, a_, b_);
      case Op::LongMul: return g_.CreateBinOp(llvm::Instruction::Mul, a_, b_);
      case Op::LongAnd: return g_.CreateBinOp(llvm::Instruction::And, a_, b_);
      case Op::LongOr: return g_.CreateBinOp(llvm::Instruction::Or, a_, b_);
      case Op::LongXor: return g_.CreateBinOp(llvm::Instruction::Xor, a_, b_);
      case Op::LongShl: return shiftLong(llvm::Instruction::Shl);
      case Op::LongSShr: return shiftLong(llvm::Instruction::AShr);
      case Op::LongUShr: return shiftLong(llvm::Instruction::LShr);
      case Op::Rsqrt:
      case Op::Exp2:
      case Op::Log2:
      case Op::Sin:
      case Op::Cos:
      case Op::Asin:
      case Op::Acos:
      case Op::Atan:
      case Op::Exp:
      case Op::Log:
      case Op::Tan:
      case Op::Pow:
        return approximate(op);
      BRCC_CASES_BEYOND_ARITHMETIC:
        break;
    }
    BRCC_UNREACHABLE("an operation that only computes");
  }

private:
  bool isVector() const { return a_->getType()->isVectorTy(); }
  llvm::Type* like(llvm::Type* element) const { return a_->getType()->getWithNewType(element); }
  Value* number(double value) const { return llvm::ConstantFP::get(a_->getType(), value); }
  Value* word(std::uint32_t value) const { return llvm::ConstantInt::get(like(g_.getInt32Ty()), value); }
  Value* bits(Value* value) {
    return g_.CreateBitCast(value, like(g_.getIntNTy(value->getType()->getScalarSizeInBits())));
  }
  Value* compare(llvm::CmpInst::Predicate predicate) { return g_.toCondition(g_.CreateCmp(predicate, a_, b_)); }

  Value* fused(Value* a, Value* b, Value* c) {
    if (!g_.target.hasFma && a->getType()->getScalarType()->isFloatTy()) return fusedInDoubles(a, b, c);
    return g_.CreateIntrinsic(Intrinsic::fma, {a->getType()}, {a, b, c});
  }

  /// LLVM would call the C library for each lane. The product of two floats is exact in a double, and a sum that is
  /// rounded to an odd double then rounds to the same float as the exact sum does (Boldo and Melquiond).
  Value* fusedInDoubles(Value* a, Value* b, Value* c) {
    llvm::Type* wide = a->getType()->getWithNewType(g_.getDoubleTy());
    Value* factor = g_.CreateFPExt(a, wide);
    Value* product = g_.CreateFMul(factor, g_.CreateFPExt(b, wide));
    Value* term = g_.CreateFPExt(c, wide);
    Value* sum = g_.CreateFAdd(product, term);
    Value* added = g_.CreateFSub(sum, product);
    Value* ofProduct = g_.CreateFSub(product, g_.CreateFSub(sum, added));
    Value* lost = g_.CreateFAdd(ofProduct, g_.CreateFSub(term, added));

    Value* word = bits(sum);
    Value* truncated = g_.CreateSub(word, g_.CreateLShr(g_.CreateXor(word, bits(lost)), 63));
    Value* odd = g_.CreateBitCast(g_.CreateOr(truncated, 1), wide);
    Value* isInexact = g_.CreateFCmpONE(lost, llvm::ConstantFP::get(wide, 0));
    return g_.CreateFPTrunc(g_.CreateSelect(isInexact, odd, sum), a->getType());
  }

  Value* shiftLong(llvm::Instruction::BinaryOps op) {
    return g_.CreateBinOp(op, a_, g_.CreateAnd(g_.CreateZExt(b_, a_->getType()), 63));
  }

  Value* neitherIsZero() {
    Value* first = g_.CreateFCmpUNE(a_, number(0));
    return g_.CreateAnd(first, g_.CreateFCmpUNE(b_, number(0)));
  }

  Value* legacyProduct() {
    Value* product = g_.CreateFMul(a_, b_);
    return g_.CreateSelect(neitherIsZero(), product, number(0));
  }

  Value* legacyMad() {
    Value* sum = fused(a_, b_, c_);
    Value* isNumber = g_.CreateFCmpORD(sum, sum);
    return g_.CreateSelect(g_.CreateOr(isNumber, neitherIsZero()), sum, c_);
  }

  Value* highProduct(bool isSigned) {
    if (isVector()) return highProductInPairs(isSigned);
    llvm::Type* wide = like(g_.getInt64Ty());
    Value* first = g_.CreateIntCast(a_, wide, isSigned);
    return g_.CreateTrunc(g_.CreateLShr(g_.CreateMul(first, g_.CreateIntCast(b_, wide, isSigned)), 32), a_->getType());
  }

  /// Multiplies the even lanes and the odd ones in place. LLVM 19 can fail to select a vector that is widened whole.
  Value* highProductInPairs(bool isSigned) {
    llvm::Type* pairs = llvm::FixedVectorType::get(g_.getInt64Ty(), g_.target.lanes / 2);
    const auto products = [&](unsigned bitsAbove) {
      const auto extended = [&](Value* words) {
        Value* raised = g_.CreateShl(g_.CreateBitCast(words, pairs), bitsAbove);
        return isSigned ? g_.CreateAShr(raised, 32) : g_.CreateLShr(raised, 32);
      };
      Value* first = extended(a_);
      return g_.CreateBitCast(g_.CreateMul(first, extended(b_)), a_->getType());
    };
    llvm::SmallVector<int, 16> highWords;
    for (unsigned i = 0; i < g_.target.lanes; ++i) highWords.push_back(i % 2 * g_.target.lanes + (i | 1));
    Value* even = products(32);
    return g_.CreateShuffleVector(even, products(0), highWords);
  }

  Value* divide(bool wantsRemainder) {
    Value* divisor = g_.CreateBinaryIntrinsic(Intrinsic::umax, b_, word(1));
    Value* quotient = !isVector()                          ? g_.CreateUDiv(a_, divisor)
                      : llvm::getSplatValue(b_) != nullptr ? quotientByProduct(llvm::getSplatValue(b_))
                                                           : quotientByReciprocal(divisor);
    Value* result = wantsRemainder ? g_.CreateSub(a_, g_.CreateMul(quotient, divisor)) : quotient;
    return g_.CreateOr(result, g_.CreateSExt(g_.CreateIsNull(b_), a_->getType()));
  }

  /// Granlund and Montgomery's method, for a divisor that the threads share. Its multiplier can leave a loop.
  Value* quotientByProduct(Value* shared) {
    Value *one = g_.getInt32(1), *divisor = g_.CreateBinaryIntrinsic(Intrinsic::umax, shared, one);
    Value* bits = g_.CreateSub(g_.getInt32(32),
                               g_.CreateBinaryIntrinsic(Intrinsic::ctlz, g_.CreateSub(divisor, one), g_.getFalse()));
    Value* wide = g_.CreateZExt(divisor, g_.getInt64Ty());
    Value* excess = g_.CreateSub(g_.CreateShl(g_.getInt64(1), g_.CreateZExt(bits, g_.getInt64Ty())), wide);
    Value* multiplier =
        g_.CreateAdd(g_.CreateTrunc(g_.CreateUDiv(g_.CreateShl(excess, 32), wide), g_.getInt32Ty()), one);
    Value* high = emitOperation(g_, Op::UMulHigh, a_, g_.splat(multiplier)[0]);
    Value* firstShift = g_.CreateBinaryIntrinsic(Intrinsic::umin, bits, one);
    Value* sum = g_.CreateAdd(high, g_.CreateLShr(g_.CreateSub(a_, high), g_.splat(firstShift)[0]));
    return g_.CreateLShr(sum, g_.splat(g_.CreateSub(bits, firstShift))[0]);
  }

  /// (a + 0.5) / b is further from any integer than doubles round, and the reciprocal can leave a loop.
  Value* quotientByReciprocal(Value* divisor) {
    llvm::Type* wide = like(g_.getDoubleTy());
    Value* reciprocal = g_.CreateFDiv(llvm::ConstantFP::get(wide, 1), g_.CreateUIToFP(divisor, wide));
    Value* dividend = g_.CreateFAdd(g_.CreateUIToFP(a_, wide), llvm::ConstantFP::get(wide, 0.5));
    return g_.CreateFPToUI(g_.CreateFMul(dividend, reciprocal), a_->getType());
  }

  Value* extreme(bool wantsLeast) {
    Value* plain = g_.CreateSelect(wantsLeast ? g_.CreateFCmpOLT(a_, b_) : g_.CreateFCmpOGT(a_, b_), a_, b_);
    // That gives b for a NaN or a tie, which is right for most constants.
    const llvm::APFloat* constant = nullptr;
    if (llvm::PatternMatch::match(b_, llvm::PatternMatch::m_APFloat(constant)) && !constant->isNaN() &&
        (!constant->isZero() || constant->isNegative() == wantsLeast)) {
      return plain;
    }
    if (g_.target.isAvx512 && isVector()) return range(quieted(a_), quieted(b_), wantsLeast);
    Value* first = bits(a_);
    Value* tie = g_.CreateBinOp(wantsLeast ? llvm::Instruction::Or : llvm::Instruction::And, first, bits(b_));
    Value* ordered = g_.CreateSelect(g_.CreateFCmpUNO(b_, b_), a_, plain);
    Value* isTie = g_.CreateFCmpOEQ(a_, b_);
    return g_.CreateSelect(isTie, g_.CreateBitCast(tie, a_->getType()), ordered);
  }

  /// AVX-512's `vrange` is the IR's minimum or maximum, but that it does not pass over a signalling NaN.
  Value* range(Value* a, Value* b, bool wantsLeast) {
    constexpr unsigned signOfResult = 4, currentRounding = 4;
    const bool isDouble = a->getType()->getScalarType()->isDoubleTy();
    const unsigned lanes = g_.target.lanes / (isDouble ? 2 : 1);
    Parts results;
    for (unsigned first = 0; first < g_.target.lanes; first += lanes) {
      const auto part = [&](Value* whole) {
        return isDouble ? g_.CreateShuffleVector(whole, llvm::createSequentialMask(first, lanes, 0)) : whole;
      };
      results.push_back(
          g_.callPure(isDouble ? "llvm.x86.avx512.mask.range.pd.512" : "llvm.x86.avx512.mask.range.ps.512",
                      {part(a), part(b), g_.getInt32(signOfResult + (wantsLeast ? 0 : 1)), part(a),
                       g_.getIntN(lanes, (1U << lanes) - 1), g_.getInt32(currentRounding)}));
    }
    return isDouble ? llvm::concatenateVectors(g_, results) : results[0];
  }
  Value* quieted(Value* value) { return range(value, value, true); }

  // LLVM's saturating conversions take a vector apart.
  Value* toSigned() {
    Value* raised = g_.CreateSelect(g_.CreateFCmpOGT(a_, number(-0x1p31)), a_, number(-0x1p31));
    Value* converted = g_.CreateFPToSI(raised, like(g_.getInt32Ty()));
    Value* limited = g_.CreateSelect(g_.CreateFCmpOGE(a_, number(0x1p31)), word(~0U >> 1), converted);
    return g_.CreateSelect(g_.CreateFCmpORD(a_, a_), limited, word(0));
  }

  Value* toUnsigned() {
    Value* raised = g_.CreateSelect(g_.CreateFCmpOGT(a_, number(0)), a_, number(0));
    Value* converted = g_.CreateFPToUI(raised, like(g_.getInt32Ty()));
    return g_.CreateSelect(g_.CreateFCmpOGE(a_, number(0x1p32)), word(~0U), converted);
  }

  Value* toIndex() {
    Value* last = g_.CreateSIToFP(b_, a_->getType());
    Value* raised = g_.CreateSelect(g_.CreateFCmpOGT(a_, number(0)), a_, number(0));
    return g_.CreateFPToSI(g_.CreateSelect(g_.CreateFCmpOLT(raised, last), raised, last), b_->getType());
  }

  // Shuffles rather than shifts, so that they cancel against those that load and store doubles.
  Value* joinWords() {
    if (!isVector()) {
      Value* low = g_.CreateZExt(a_, g_.getInt64Ty());
      return g_.CreateOr(low, g_.CreateShl(g_.CreateZExt(b_, g_.getInt64Ty()), 32));
    }
    llvm::SmallVector<int, 32> mask;
    for (unsigned i = 0; i < 2 * g_.target.lanes; ++i) mask.push_back(i % 2 * g_.target.lanes + i / 2);
    return g_.CreateBitCast(g_.CreateShuffleVector(a_, b_, mask), like(g_.getInt64Ty()));
  }

  Value* wordOfWide(unsigned which) {
    if (!isVector())
      return g_.CreateTrunc(g_.CreateLShr(g_.CreateBitCast(a_, g_.getInt64Ty()), 32ULL * which), g_.getInt32Ty());
    llvm::SmallVector<int, 16> mask;
    for (unsigned i = 0; i < g_.target.lanes; ++i) mask.push_back(2 * i + which);
    return g_.CreateShuffleVector(
        g_.CreateBitCast(a_, llvm::FixedVectorType::get(g_.getInt32Ty(), 2 * g_.target.lanes)), mask);
  }

  Value* approximate(Op op) {
    if (!isVector()) {
      Value* first = g_.splat(a_)[0];
      return g_.CreateExtractElement(emitOperation(g_, op, first, b_ != nullptr ? g_.splat(b_)[0] : nullptr),
                                     std::uint64_t{0});
    }
    if (op == Op::Rsqrt) return reciprocalRoot();
    if (!g_.target.hasFma) return fromLibrary(op);
    if (op == Op::Sin || op == Op::Cos) return sineOrCosine(op);
    return op == Op::Exp2 ? powerOfTwo() : op == Op::Log2 ? binaryLogarithm() : fromLibrary(op);
  }

  /// Adding this leaves a whole number in the low bits of a float.
  static constexpr double rounder = 0x1.8p23;

  /// A call, with the registers that it spills, costs more than these functions do for a usual argument.
  Value* unlessRare(Value* isRare, Op op, Value* usual) {
    Value* condition = g_.toCondition(isRare);
    return g_.fastOrSlow(
        g_.CreateNot(g_.any({condition})), [&] { return Parts{usual}; },
        [&] { return Parts{g_.choose(condition, fromLibrary(op), usual)}; })[0];
  }

  /// The highest power comes first.
  Value* polynomial(Value* x, std::span<const double> terms) {
    Value* sum = number(terms[0]);
    for (const double term : terms.subspan(1)) sum = fused(sum, x, number(term));
    return sum;
  }

  Value* powerOfTwo() {
    constexpr auto taylorSeries = [] {
      std::array<double, 8> terms{};
      terms.back() = 1;
      for (std::size_t n = 1; n < terms.size(); ++n)
        terms[terms.size() - 1 - n] = terms[terms.size() - n] * std::numbers::ln2 / static_cast<double>(n);
      return terms;
    }();
    Value* rounded = g_.CreateFAdd(a_, number(rounder));
    Value* power = polynomial(g_.CreateFSub(a_, g_.CreateFSub(rounded, number(rounder))), taylorSeries);
    Value* scaled = g_.CreateBitCast(g_.CreateAdd(bits(power), g_.CreateShl(bits(rounded), 23)), a_->getType());
    Value* size = g_.CreateUnaryIntrinsic(Intrinsic::fabs, a_);
    return unlessRare(g_.CreateFCmpUGE(size, number(125)), Op::Exp2, scaled);
  }

  /// With m near 1 and t = (m - 1) / (m + 1), ln m is 2 (t + t^3 / 3 + ...).
  Value* binaryLogarithm() {
    constexpr double scale = 2 * std::numbers::log2e;
    constexpr std::array series{scale / 9, scale / 7, scale / 5, scale / 3};
    constexpr std::uint32_t rootOfHalf = 0x3F3504F3, leastNormal = 0x00800000, infinity = 0x7F800000;
    Value* exponent = g_.CreateAShr(g_.CreateSub(bits(a_), word(rootOfHalf)), 23);
    Value* m = g_.CreateBitCast(g_.CreateSub(bits(a_), g_.CreateShl(exponent, 23)), a_->getType());
    Value* above = g_.CreateFSub(m, number(1));
    Value* t = g_.CreateFDiv(above, g_.CreateFAdd(m, number(1)));
    Value* square = g_.CreateFMul(t, t);
    Value* first = fused(t, number(scale), g_.CreateSIToFP(exponent, a_->getType()));
    Value* result = fused(g_.CreateFMul(t, square), polynomial(square, series), first);
    Value* aboveLeast = g_.CreateSub(bits(a_), word(leastNormal));
    return unlessRare(g_.CreateICmpUGE(aboveLeast, word(infinity - leastNormal)), Op::Log2, result);
  }

  Value* fromLibrary(Op op) {
    const std::string name = "Sleef_" + std::string(ir::info(op).name) + "f" + std::to_string(g_.target.lanes) +
                             (op == Op::Exp || op == Op::Pow ? "_u10" : "_u35") + std::string(g_.target.mathSuffix);
    return g_.callPure(name, b_ != nullptr ? Parts{a_, b_} : Parts{a_});
  }

  /// Within 2.3 ulp.
  Value* sineOrCosine(Op op) {
    // Up to here three floats hold enough of pi to reduce the angle.
    constexpr double moderate = 8192;
    constexpr std::array piInParts{0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49};
    // A minimax fit of (sin r / r - 1) / r^2 in r^2, up to r = pi / 2.
    constexpr std::array series{0x1.5d9p-19, -0x1.9f6db6p-13, 0x1.110ec8p-7, -0x1.55554cp-3};

    const bool isSine = op == Op::Sin;
    Value* angle = g_.CreateUnaryIntrinsic(Intrinsic::fabs, a_);
    Value* rounded = fused(angle, number(std::numbers::inv_pi_v<float>), number(isSine ? rounder : 0.5));
    if (!isSine) rounded = g_.CreateFAdd(rounded, number(rounder));
    Value* halfTurns = g_.CreateFSub(rounded, number(rounder));
    if (!isSine) halfTurns = g_.CreateFSub(halfTurns, number(0.5));
    Value* rest = angle;
    for (const double part : piInParts) rest = fused(halfTurns, number(-part), rest);
    Value* square = g_.CreateFMul(rest, rest);
    Value* sum = polynomial(square, series);
    Value* sign = g_.CreateShl(bits(rounded), 31);
    if (isSine) sign = g_.CreateXor(sign, g_.CreateAnd(bits(a_), 1U << 31));
    Value* result =
        g_.CreateBitCast(g_.CreateXor(bits(fused(g_.CreateFMul(square, sum), rest, rest)), sign), a_->getType());
    return unlessRare(g_.CreateFCmpUGE(angle, number(moderate)), op, result);
  }

  /// A step of Newton's method turns the 14 bits of AVX-512's estimate into 23, but 0 and infinity into NaN.
  Value* reciprocalRoot() {
    if (!g_.target.isAvx512) return g_.CreateFDiv(number(1), g_.CreateUnaryIntrinsic(Intrinsic::sqrt, a_));
    Value* estimate = g_.callPure("llvm.x86.avx512.rsqrt14.ps.512", {a_, number(0), g_.getInt16(0xFFFF)});
    Value* error = fused(g_.CreateFNeg(g_.CreateFMul(a_, estimate)), estimate, number(1));
    Value* refined = fused(g_.CreateFMul(estimate, number(0.5)), error, estimate);
    return g_.CreateSelect(g_.CreateFCmpORD(error, error), refined, estimate);
  }

  Gang& g_;
  Value* a_;
  Value* b_;
  Value* c_;
};

}  // namespace

Value* emitOperation(Gang& gang, Op op, Value* a, Value* b, Value* c) { return Operation(gang, a, b, c).emit(op); }

Value* emitLikelyWrap(Gang& gang, Value* a, Value* b) {
  Value* reduced = gang.CreateBinaryIntrinsic(Intrinsic::umin, a, gang.CreateSub(a, b));
  Value* isDone = gang.CreateICmpULT(reduced, b);
  return gang.fastOrSlow(
      a->getType()->isVectorTy() ? gang.all({gang.toCondition(isDone)}) : isDone, [&] { return Parts{reduced}; },
      [&] { return Parts{emitOperation(gang, Op::URem, a, b)}; })[0];
}

}  // namespace brcc::cpu
