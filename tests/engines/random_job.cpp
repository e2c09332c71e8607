#include "engines/random_job.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace brcc::test {
namespace {

using device::Channel;

// r0-r3 hold integers, r4 and r5 floats, and r6 doubles. r7 is the position, r8 the thread's first element of g[] and
// its number, r9 is temporary, and loops count in r10 and up. cb0 holds small integers, then halves, then the row
// length of i0.
class Generator {
public:
  Generator(std::uint32_t seed, JobKind kind)
      : random_(seed),
        isTileable_(kind.isTileable),
        isLarge_(kind.isLarge),
        hasDoubles_(kind.hasDoubles),
        isCompute_(chance(3)) {}

  Job generate() {
    chooseStreams();
    start();
    block(0, false, isTileable_ ? 1 + below(5) : 4 + below(14));
    // Most statements are overwritten by later ones, unless something keeps their results.
    for (unsigned i = 0; isLarge_ && i < 30; ++i) {
      emit("imad r3, r3, " + literal(33) + ", r0\nixor r3, r3, r1\niadd r3, r3, r2");
      block(0, false, 2);
    }
    finish();
    emit("endmain\nfunc 1");
    isInFunction_ = true;
    block(2, false, 3);
    emit("ret\nend");
    job_.il = declarations() + literals_ + code_;
    return job_;
  }

private:
  std::uint32_t below(std::uint32_t limit) { return random_() % limit; }
  bool chance(std::uint32_t oneIn) { return below(oneIn) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // Braces fix the order in which the random operands are drawn.
  void emit(const std::string& line) { code_ += line + "\n"; }
  void emit(const std::string& opcode, std::initializer_list<std::string> operands) {
    std::string separator = " ";
    code_ += opcode;
    for (const std::string& operand : operands) code_ += std::exchange(separator, ", ") + operand;
    code_ += "\n";
  }

  std::string literal(std::uint32_t bits) {
    literals_ += fmt::format("dcl_literal l{0}, {1:#x}, {1:#x}, {1:#x}, {1:#x}\n", literalCount_, bits);
    return fmt::format("l{}", literalCount_++);
  }
  std::string floatLiteral(float value) { return literal(std::bit_cast<std::uint32_t>(value)); }
  std::string lane() { return std::string(".") + pick({'x', 'x', 'y', 'z', 'w'}); }
  std::string mask() { return pick({".x", ".x", ".y", ".xy", ".zw", ".xyz", "", ""}); }
  std::string swizzle() { return pick({".x", ".x", ".y", ".z", "", ".yxwz"}); }
  std::string intRegister() { return fmt::format("r{}", below(4)); }
  std::string floatRegister() { return fmt::format("r{}", 4 + below(2)); }
  static std::string join(std::initializer_list<std::string> pieces) { return pieces.begin()[0] + pieces.begin()[1]; }

  std::string uniform() {
    if (chance(2)) return join({fmt::format("cb0[{}]", below(2)), lane()});
    return literal(
        pick<std::uint32_t>({0, 1, 1, 2, 3, 4, 5, 15, 16, 31, 63, 64, 100, ~0U, ~6U, ~63U, 0x7FFFFFF0, 0x80000000}));
  }
  std::string integer() {
    return chance(3) ? uniform() : chance(5) ? "r7" + swizzle() : join({intRegister(), swizzle()});
  }
  std::string real() {
    if (chance(4)) return "cb0[2]" + lane();
    return chance(4) ? floatLiteral(pick({0.0F, 0.5F, 1.0F, -1.0F, 2.0F, -2.5F, 0.3F, 4194300.0F}))
                     : join({floatRegister(), swizzle()});
  }

  Stream stream(std::uint32_t width, std::uint32_t height) {
    Stream result{{chance(3) ? static_cast<Channel>(below(5)) : Channel::Word, pick<std::uint8_t>({1, 1, 2, 3, 4, 4})},
                  width,
                  height};
    if (isTileable_ && !chance(4)) result.format.lanes = 1;
    result.gap = chance(4) ? below(5) : 0;
    result.lead = chance(4) ? below(20) : 0;
    result.bytes.resize(result.size());
    for (char& byte : result.bytes) byte = static_cast<char>(random_());
    return result;
  }

  void chooseStreams() {
    groupSize_ = pick({1U, 7U, 16U, 48U, 64U, 64U, 128U, 200U, 256U, 512U});
    job_.groups = 1 + below(3);
    job_.pixels = {chance(3) ? below(9) : 0, below(2), pick({1U, 5U, 33U, 64U, 150U, 256U}), 1 + below(3)};
    if (chance(4)) job_.pixels = {job_.pixels.x, job_.pixels.y, pick({1U, 2U, 3U, 7U, 12U, 20U}), 6 + below(70)};
    if (isTileable_) {
      job_.groups = 61 + below(8);
      job_.pixels.width = pick({40U, 40U, 33U, 16500U});
      if (job_.pixels.width < 100) job_.pixels.height = 61 + below(8);
    }
    const std::uint32_t width = job_.pixels.x + job_.pixels.width;
    const std::uint32_t height = job_.pixels.y + job_.pixels.height;
    job_.inputs.push_back(stream(pick({1U, 8U, 64U, 100U}), 1 + below(chance(2) ? 9 : 200)));
    job_.inputs.push_back(stream(chance(3) ? 1 + below(400) : width, chance(3) ? 1 : height));
    for (Stream& input : job_.inputs) input.missing = chance(4) ? below(input.width) : 0;
    if (!isCompute_) job_.outputs.push_back(stream(width + chance(4), height));
    elementsPerThread_ = pick({1U, 1U, 2U});
    const std::uint32_t threads = isCompute_ ? job_.groups * groupSize_ : width * height;
    job_.global = stream(threads * elementsPerThread_ - (chance(3) ? below(threads) : 0), 1);
    chooseUavs(threads);
    job_.constants.assign(1, std::vector<device::ConstantSlot>(4));
    for (unsigned i = 0; i < 4; ++i) {
      job_.constants[0][0][i] = below(6);
      job_.constants[0][1][i] = below(200) - 20;
      job_.constants[0][2][i] =
          std::bit_cast<std::uint32_t>((static_cast<float>(below(24)) - 8) / pick({1.0F, 2.0F, 3.0F}));
    }
    job_.constants[0][3] = {job_.inputs[0].width + chance(6), width};
  }

  /// uav0 has 32 bytes for each thread, and uav1 an element. uav2 is only read, and uav3 only changed atomically.
  void chooseUavs(std::uint32_t threads) {
    if (!chance(2)) return;
    const auto words = [&](std::uint32_t count) {
      Stream result{{.lanes = 1}, count, 1, 0, pick({0U, 0U, 1U, 4U})};
      std::generate_n(std::back_inserter(result.bytes), result.size(), std::ref(random_));
      return result;
    };
    job_.uavs.push_back(words(8 * threads - (chance(3) ? below(threads) : 0)));
    job_.uavs.push_back(stream(threads - (chance(3) ? below(threads) : 0), 1));
    job_.uavs.push_back(words(1 + below(200)));
    job_.uavs.push_back(words(1 + below(40)));
    // Only one kind, and one whose result does not depend on the order.
    atomic_ = pick({"add", "sub", "min", "umax", "xor", "and", "udec"});
    if (isCompute_ && groupSize_ % 4 == 0) groupHeight_ = pick({1U, 2U, 4U});
    if (isCompute_ && chance(2)) job_.gridHeight = job_.groups;
  }

  std::string declarations() const {
    std::string text =
        isCompute_
            ? fmt::format("il_cs_2_0\ndcl_num_thread_per_group {}, {}\n", groupSize_ / groupHeight_, groupHeight_)
            : "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\ndcl_output_generic o0\n";
    if (isCompute_) {
      text += usesSlices_ ? "dcl_lds_size_per_thread 8\ndcl_lds_sharing_mode _wavefrontRel\n"
                          : fmt::format("dcl_lds_id(1) {}\n", 8 * groupSize_);
    }
    for (int i = 0; i < 2; ++i)
      text += fmt::format("dcl_resource_id({})_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n", i);
    if (!job_.uavs.empty())
      text += "dcl_struct_uav_id(0) 32\ndcl_uav_id(1)_type(1d)_fmtx(uint)\ndcl_raw_uav_id(2)\ndcl_raw_uav_id(3)\n";
    return text + "dcl_cb cb0[4]\ndcl_indexed_temp_array x0[3]\n";
  }

  void start() {
    usesSlices_ = chance(2);
    if (isCompute_) {
      emit("mov r7.x, vaTid0.x\nmov r7.y, vTGroupid0.x\nmov r7.z, vTid0.x\nmov r8.x, vaTid0.x\nutof r4, r7.xyzx");
    } else {
      emit("ftoi r7.xyz, v0.xyxx\nimad r8.x, r7.y, cb0[3].y, r7.x\nmov r4, v0.xyxx");
    }
    emit("mov r8.y, r8.x");
    emit("imul r8.x, r8.x, " + literal(elementsPerThread_));
    emit(chance(2) && !isCompute_ ? "sample_resource(1)_sampler(0) r9, v0.xy00" : "mov r9, r7");
    emit("mov r0, r7.xyzx\nmov r1, r7.x\nmov r2, cb0[0]\nmov r3, r9.xyxx\nflr r5, r4");
    if (hasDoubles_) emit("f2d r6.xy, r4.x\nf2d r6.zw, cb0[2].y");
    isTable_ = isTileable_ || chance(3);
    for (std::uint32_t i = 0; i < 3; ++i)
      emit(fmt::format("mov x0[{}], {}", i, isTable_ ? literal(random_()) : intRegister()));
  }

  /// NaNs, whose bits may differ, become 0.
  void finish() {
    if (hasDoubles_) emit("d2f r9.x, r6.xy00\nd2f r9.yzw, r6.zw00\nadd r5, r5, r9");
    for (const char* reals : {"r4", "r5"})
      emit(fmt::format("eq r9, {0}, {0}\nand r9, r9, {0}\nixor r3, r3, r9", reals));
    for (const char* other : {"r1", "r2.yzwx", "r3"}) emit(fmt::format("imad r0, r0, {}, {}", literal(31), other));
    emit("iadd r0, r0, r0.zwxy\niadd r0, r0, r0.yxwz\nushr r9, r0, " + literal(16) + "\nixor r0, r0, r9");
    emit(isCompute_ ? "ixor g[r8.x]" + mask() + ", r0, g[r8.x]" : "mov o0" + mask() + ", r0");
  }

  /// Engines guess that a run of these meets no zero times infinity, and must recover if it does.
  void legacyProducts() {
    const auto factor = [&] { return chance(8) ? floatLiteral(pick({INFINITY, NAN, -0.0F})) : real(); };
    for (std::uint32_t count = 1 + below(4); count != 0; --count) {
      if (chance(2)) {
        emit("mad", {join({floatRegister(), mask()}), factor(), real(), real()});
      } else {
        emit(pick({"mul", "mul", "add"}), {join({floatRegister(), mask()}), real(), factor()});
      }
    }
  }

  void onBits() {
    const std::string target = join({intRegister(), mask()});
    if (isCompute_ && chance(4)) return emit("mov", {target, pick({"vAbsTid", "vTidInGrp", "vThreadGrpId"})});
    if (chance(3)) return emit(pick({"icbits", "ffb_hi", "ffb_lo", "ubit_reverse"}), {target, integer()});
    if (chance(2))
      return emit(pick({"umul24", "icarry", "i64add", "i64shr", "u64min"}), {target, integer(), integer()});
    emit(pick({"bitalign", "bfi", "ibit_extract", "ubit_extract"}), {target, integer(), integer(), integer()});
  }

  void arithmetic() {
    switch (below(10)) {
      case 5: return legacyProducts();
      case 6: return onBits();
      case 0:
        return emit(pick({"add", "sub", "mul_ieee", "min", "max", "div_zeroop(infinity)"}),
                    {join({floatRegister(), mask()}), real(), real()});
      case 1: return emit(pick({"itof", "utof"}), {join({floatRegister(), mask()}), integer()});
      case 2: return emit(pick({"ftoi", "ftou"}), {join({intRegister(), mask()}), real()});
      case 3: return emit("cmov_logical", {join({intRegister(), mask()}), condition(), integer(), integer()});
      case 4:
        if (!hasDoubles_) return;
        return emit(pick({"dadd", "dmul"}), {pick({"r6.xy", "r6.zw"}), pick({"r6.xy00", "r6_neg(y).zw00"}), "r6.zw00"});
      default: return emit(integerOpcode(), {join({intRegister(), mask()}), integer(), integer()});
    }
  }

  const char* integerOpcode() {
    return pick({"iadd", "iadd", "iadd", "imul", "imin", "imax", "umin", "umax", "and", "ior", "ixor", "ishl", "ishr",
                 "ushr", "udiv", "umod"});
  }

  std::string condition() {
    if (chance(4)) {
      emit(pick({"lt", "ge", "eq"}), {"r9.w", real(), real()});
    } else {
      emit(pick({"ilt", "ige", "ult", "uge", "ieq", "ine", "and"}), {"r9.w", integer(), uniform()});
    }
    return "r9.w";
  }

  /// Leaves a position in r9.xy that mostly follows the thread's own.
  void nearbyIndex() {
    emit("mov r9.xy, " + (chance(4) ? intRegister() : pick({"r7.xyxy", "r7.zyzy"})));
    for (std::uint32_t steps = below(4); steps != 0; --steps) {
      if (chance(6)) {
        emit("cmov_logical", {"r9.x", condition(), chance(2) ? "r9.x" : integer(), chance(2) ? "r9.x" : uniform()});
      } else {
        emit(integerOpcode(), {chance(4) ? "r9.xy" : "r9.x", "r9", chance(6) ? integer() : uniform()});
      }
    }
  }

  void gather() {
    if (chance(12)) return walk("r7.y");
    nearbyIndex();
    std::uint32_t resource = below(2);
    if (chance(8)) return emit(fmt::format("load_resource({})", resource), {join({intRegister(), mask()}), "r9.xy00"});
    if (chance(4)) {
      emit("udiv r9.y, r9.x, cb0[3].x\numod r9.x, r9.x, cb0[3].x\nutof r9, r9");
      resource = 0;
    } else {
      emit(chance(4) ? "mov r9, " + floatRegister() : chance(4) ? "utof r9, r9" : "itof r9, r9");
      while (chance(2)) emit(pick({"add", "add", "sub", "mul_ieee", "min", "max"}), {"r9.xy", "r9", real()});
      if (chance(6)) emit("flr r9, r9");
    }
    emit(fmt::format("sample_resource({})_sampler(0)", resource), {join({intRegister(), mask()}), "r9.xy00"});
  }

  void accessUav() {
    const bool stores = chance(2);
    switch (below(4)) {
      case 0:
        emit("mov r9.x, r8.y\nmov r9.y, " + literal(pick({0U, 0U, 16U, 8U, 4U})));
        if (stores) return emit("uav_struct_store_id(0)", {"mem" + mask(), "r9.xy", integer()});
        return emit("uav_struct_load_id(0)", {join({intRegister(), mask()}), "r9.xy"});
      case 1:
        if (stores) return emit("uav_store_id(1)", {"r8.y", integer()});
        return emit("uav_load_id(1)", {join({intRegister(), mask()}), "r8.y"});
      case 2:
        nearbyIndex();
        emit("ishl r9.x, r9.x, " + literal(below(5)));
        return emit("uav_raw_load_id(2)", {join({intRegister(), mask()}), "r9.x"});
      default:
        nearbyIndex();
        emit(fmt::format("uav_{}_id(3)", atomic_), {"r9.x", atomic_ == "udec" ? literal(1000) : integer()});
    }
  }

  void access() {
    if (!job_.uavs.empty() && !chance(3)) return accessUav();
    const std::string own = fmt::format("g[r8.x+{}]", below(elementsPerThread_));
    switch (below(6)) {
      case 0:
      case 1: return emit("mov", {own + mask(), integer()});
      case 2: return emit("mov", {join({intRegister(), mask()}), own});
      default: break;
    }
    emit("and", {"r9.x", integer(), literal(7)});
    if (chance(isTable_ ? 20 : 3)) return emit("mov", {"x0[r9.x]" + mask(), integer()});
    emit("mov", {join({intRegister(), mask()}), pick({"x0[r9.x]", "cb0[r9.x]"})});
  }

  void exchange() {
    if (usesSlices_) {
      emit("lds_write_vec", {"mem0", integer()});
      emit("lds_write_vec_lOffset(4)", {"mem0", integer()});
    } else {
      const bool isInterleaved = chance(2);
      emit("imul r9.x, r7.z, " + literal(isInterleaved ? 8 : 4));
      emit("lds_store_id(1)", {"r9.x", intRegister() + ".x"});
      emit("iadd r9.x, r9.x, " + literal(isInterleaved ? 4 : 4 * groupSize_));
      emit("lds_store_id(1)", {"r9.x", intRegister() + ".y"});
    }
    emit("fence_threads_lds");
    nearbyIndex();
    emit(usesSlices_ ? "and r9.y, r9.y, " + literal(pick({0U, 4U, 12U, 7U})) : "ishl r9.x, r9.x, " + literal(2));
    emit(usesSlices_ ? "lds_read_vec" : "lds_load_id(1)",
         {join({intRegister(), mask()}), usesSlices_ ? "r9.xyyy" : "r9.x"});
    emit("fence_threads_lds");
  }

  /// Each thread reads along a row of its own, as `position` counts up.
  void walk(const std::string& position) {
    emit("imad", {"r9.x", position, literal(pick({1U, 1U, 1U, 2U})), chance(2) ? uniform() : integer()});
    emit("mov r9.y, " + (chance(4) ? integer() : "r7.x"));
    emit("itof r9, r9\nsample_resource(0)_sampler(0) r9, r9.xy00\niadd r1, r1, r9");
  }

  void loop(unsigned depth, bool isTogether) {
    const std::string counter = fmt::format("r{}", (isInFunction_ ? 20 : 10) + depth);
    emit("and", {counter + ".y", isTogether ? uniform() : integer(), literal(depth == 0 && chance(3) ? 31 : 3)});
    emit("mov", {counter + ".x", literal(pick({0U, 0U, 1U, ~0U}))});
    emit("whileloop");
    emit(fmt::format(fmt::runtime(pick({"ilt r9.w, {0}.y, {0}.x", "ige r9.w, {0}.x, {0}.y"})), counter));
    emit("break_logicalnz r9.w");
    if (chance(2)) {
      emit("imad", {"r9.xy", counter + ".x", literal(pick({1U, 1U, 2U, ~0U})), chance(2) ? "r7" : uniform()});
      emit("itof r9, r9\nsample_resource(1)_sampler(0) r9, r9.xy00\niadd r2, r2, r9");
    }
    if (chance(3)) walk(counter + ".x");
    emit(fmt::format("iadd {0}.x, {0}.x, {1}", counter, literal(1)));
    if (chance(2)) emit(fmt::format("iadd {0}.x, {0}.x, {1}.x", intRegister(), counter));
    if (isTogether) exchange();
    block(depth + 1, !isTogether, below(6));
    emit("endloop");
  }

  void branch(unsigned depth, bool isInLoop) {
    if (chance(5)) {
      emit("and", {"r9.w", integer(), literal(3)});
      emit("switch r9.w");
      for (const char* label : {"case 1", "default", "case 2"}) {
        emit(label);
        block(depth + 1, isInLoop, below(3));
        if (!chance(3)) emit("break");
      }
      return emit("endswitch");
    }
    emit("if_logicalnz " + condition());
    block(depth + 1, isInLoop, 1 + below(3));
    if (isInLoop && chance(3)) emit(pick({"break", "continue"}));
    if (chance(2)) {
      emit("else");
      block(depth + 1, isInLoop, 1 + below(3));
    }
    emit("endif");
  }

  void jump(bool isInLoop) {
    if (isInLoop && !chance(4)) return emit(pick({"break_logicalnz", "continue_logicalnz"}), {condition()});
    if (isInFunction_) return emit("ret_logicalnz " + condition());
    emit(!isCompute_ && chance(6) ? "discard_logicalz " + condition() : "call 1");
  }

  void block(unsigned depth, bool isInLoop, unsigned statements) {
    for (unsigned i = 0; i < statements; ++i) {
      const std::uint32_t kind = below(depth < 3 ? 14 : 9);
      if (kind < 3) {
        arithmetic();
      } else if (kind < 6) {
        gather();
      } else if (kind < 8) {
        access();
      } else if (kind == 8) {
        jump(isInLoop);
      } else if (kind < 11) {
        branch(depth, isInLoop);
      } else if (kind == 11 || depth != 0 || !isCompute_) {
        loop(depth, false);
      } else if (kind == 12) {
        loop(depth, true);
      } else {
        exchange();
      }
    }
  }

  std::mt19937 random_;
  bool isTileable_;
  bool isLarge_;
  bool hasDoubles_;
  bool isCompute_;
  bool usesSlices_ = false;
  bool isTable_ = false;
  bool isInFunction_ = false;
  std::uint32_t groupSize_ = 0, groupHeight_ = 1;
  std::string atomic_;
  std::uint32_t elementsPerThread_ = 1;
  std::uint32_t literalCount_ = 0;
  std::string literals_, code_;
  Job job_;
};

}  // namespace

Job randomJob(std::uint32_t seed, JobKind kind) { return Generator(seed, kind).generate(); }

std::vector<std::uint32_t> seeds(std::uint32_t count) {
  const auto variable = [](const char* name, std::uint32_t fallback) -> std::uint32_t {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoul(text) : fallback;
  };
  std::vector<std::uint32_t> all(variable("BROOK_SEEDS", count));
  std::iota(all.begin(), all.end(), variable("BROOK_FIRST_SEED", 0));
  return all;
}

}  // namespace brcc::test
