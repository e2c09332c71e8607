#include "bench/assembler/statements.h"

#include <fmt/format.h>

#include <random>
#include <utility>

#include "bench/assembler/decoder.h"
#include "core/il/spelling.h"

namespace brcc::bench {
namespace {

using namespace il;

constexpr std::string_view declarations =
    "dcl_literal l1, 1, 2, 3, 4\ndcl_cb cb2[40]\ndcl_indexed_temp_array x3[40]\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "dcl_resource_id(200)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "dcl_raw_srv_id(1)\ndcl_struct_srv_id(2) 8\ndcl_raw_uav_id(1)\ndcl_struct_uav_id(2) 8\n"
    "dcl_uav_id(3)_type(2d)_fmtx(uint)\ndcl_arena_uav_id(8)\n";

class Generator {
public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  Statement run() {
    std::string closing;
    const bool declares = oneIn(6);
    std::string text = declares ? declaration() : oneIn(4) ? composite(closing) : instruction(closing);
    if (oneIn(12))
      text += pick({"add r1, r2, r3", "break", " nop", "mov r1, r2", "abs r1, r2", "rnd r1, r2", "eq r1, r1, r1"});
    while (oneIn(3)) slip(text);
    const std::string_view stage = isPixel_ ? "il_ps_2_0\ndcl_output o1\n"
                                            : "il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_lds_size_per_thread 64\n"
                                              "dcl_lds_id(1) 64\ndcl_struct_lds_id(700) 8, 8\n";
    return {text,
            fmt::format("{}{}whileloop\nswitch r0\ndefault\n{}\n{}endswitch\nendloop\nendmain\nfunc 7\nret\nend\n",
                        stage, declarations, text, closing)};
  }

private:
  bool oneIn(unsigned count) { return random_() % count == 0; }
  std::string pick(std::initializer_list<std::string_view> words) { return pickOf(words); }
  std::string pickOf(const auto& words) { return std::string(*(std::begin(words) + random_() % std::size(words))); }
  std::string sometimes(std::initializer_list<std::string_view> words) { return oneIn(6) ? pick(words) : ""; }

  std::string letters(std::string_view alphabet, unsigned most) {
    std::string text;
    for (unsigned count = 1 + random_() % most; count != 0; --count) text += alphabet[random_() % alphabet.size()];
    return text;
  }

  void slip(std::string& text) {
    const std::size_t at = random_() % text.size();
    switch (random_() % 5) {
      case 0: text.insert(at, pick({" ", " ", "\n", "\t", "\r\n"})); break;
      case 1: text.insert(at, 1, text[at]); break;
      case 2: text.erase(at, text.size() > 1 ? 1 : 0); break;
      default: text[at] = static_cast<char>(std::toupper(text[at]));
    }
  }

  std::string integer() { return pick({"0", "1", "7", "12", "010", "39", "0x10"}); }

  std::string number() {
    if (oneIn(3)) return sometimes({"-", "+"}) + pick({"0", "17", "010", "0xFF", "0X1f", "2147483648", "4294967295"});
    return sometimes({"-", "+"}) + letters("0123456789", 9).substr(oneIn(8)) + pick({".", ".", ".", ""}) +
           letters("0123456789", 24).substr(oneIn(8)) + sometimes({"e3", "E-40", "e+39", "e-50"}) +
           sometimes({"f", "F"});
  }

  std::string index() {
    const std::string reg = pick({"r5", "l1", isPixel_ ? "vObjIndex0" : "vaTid0"}) +
                            (oneIn(10) ? "" : "." + letters("xyzwrgba", oneIn(4) ? 4 : 1));
    const std::string offset = integer();
    return "[" +
           pick({offset, reg, reg + "+" + offset, reg + " + " + offset, reg + "+-" + offset,
                 oneIn(2) ? offset + "+" + reg : reg + "-" + offset}) +
           "]";
  }

  std::string writable() {
    if (oneIn(3)) return pick({"g", "x3"}) + index();
    return pick({"r0", "r12", "r007", "r65535", isPixel_ ? "o1" : "r1", isPixel_ ? "o7" : "r2"});
  }

  std::string readable() {
    if (oneIn(5)) return "cb2" + index();
    if (!oneIn(4)) return oneIn(4) ? "l1" : writable();
    return isPixel_ ? pick({"v0", "vWinCoord", "vWinCoord0", "vObjIndex0", "vObjIndex"})
                    : pick({"vTid", "vaTid", "vTGroupid", "vTidInGrp", "vTidInGrpFlat", "vThreadGrpId",
                            "vThreadGrpIdFlat", "vAbsTid", "vAbsTidFlat"}) +
                          sometimes({"0"});
  }

  std::string destination(Data data) {
    std::string mask;
    const std::string_view names = oneIn(5) ? "rgba" : "xyzw";
    for (const char name : names) mask += oneIn(4) ? "" : oneIn(3) ? letters("__01", 1) : std::string(1, name);
    if (data == Data::Double) mask = pick({"", "xy", "zw", "__zw", "xy__", "xy00"});
    return (data == Data::Mask ? pick({"mem", "mem0"}) : writable()) + (mask.empty() ? "" : "." + mask);
  }

  std::string modifiers(Data data) {
    std::string text;
    while (oneIn(4)) {
      if (data == Data::Float && oneIn(2)) {
        text += pick({"_invert", "_bias", "_x2", "_bx2", "_sign", "_divcomp(y)", "_divcomp(z)", "_divcomp(w)"});
      } else {
        text += data == Data::Bits || oneIn(3) ? "_abs" : oneIn(8) ? "_neg" : "_neg(" + letters("xyzwrgba", 4) + ")";
      }
    }
    return text;
  }

  std::string source(Data data) {
    std::string text = readable();
    text += modifiers(data);
    if (!oneIn(4)) text += "." + letters(pick({"xyzw", "xyzw", "xyzw01", "rgba01", "xyzw__", "xyzwrgba"}), 4);
    return text + modifiers(data);
  }

  std::string operands(Data result, std::span<const Data> sources) {
    std::string text = result == Data::Float
                           ? sometimes({"_x2", "_x4", "_x8", "_d2", "_d4", "_d8", "_sat", "_x2_sat", "_sat_d2"})
                           : "";
    std::string_view separator = " ";
    if (result != Data::None) text += std::string(std::exchange(separator, ", ")) + destination(result);
    for (const Data data : sources) text += std::string(std::exchange(separator, ", ")) + source(data);
    return text;
  }

  std::string id(std::initializer_list<std::string_view> numbers) {
    const std::string name = pick({"_id(", "_id(", "_resource("});
    return name + pick(numbers) + ")";
  }

  std::string fetchControl() {
    std::string text = "_resource(" + pick({"0", "200"}) + ")";
    if (!oneIn(5)) text += fmt::format("_sampler({})", random_() % 16);
    text += sometimes({"_coordtype(normalized)", "_coordtype(unnormalized)", "_coordtype(unknown)"});
    if (!oneIn(3)) return text;
    text += oneIn(8) ? "_addroffimmi(" : "_aoffimmi(";
    for (const std::string_view end : {",", ", ", ")"})
      text += pick({"0", "1", "-2", "0.5", "-1.5", "0.3", "-0.8", "7.75", "63.5", "-64", "1.0f"}) += end;
    return text;
  }

  std::string control(Opcode opcode) {
    const auto relation = [&] { return "_relop(" + pickOf(spelling::relations) + ")"; };
    const auto atomic = [&] { return "_" + (oneIn(6) ? pick({"uinc", "udec"}) : pickOf(spelling::atomics)); };
    const std::string hints = sometimes({"_cached", "_aligned", "_cached_aligned"});
    switch (info(opcode).control) {
      case Control::None: return opcode == Opcode::DDiv ? sometimes({"_zeroop(zero)"}) : "";
      case Control::Number: return "";
      case Control::Relation: return relation();
      case Control::Threshold:
        return relation() +=
               oneIn(4) ? "" : "_cmpval(" + pick({"0.0", "-0.0", "0", "0.5", "1.0", "-1.0", "-0.50"}) + ")";
      case Control::ZeroOp: return oneIn(3) ? "" : "_zeroop(" + pickOf(spelling::zeroOps) + ")";
      case Control::Resource:
      case Control::Sampler: return fetchControl();
      case Control::Extent: return id({"0", "1", "200"}) += pick({"", "_uint", "_uav"});
      case Control::LdsOffset: return pick({"", "_lOffset(4)", "_lOffset(60)"}) += sometimes({"_sharingMode(rel)"});
      case Control::LdsExchange: return pick({"", "_neighborExch"}) += sometimes({"_sharingMode(rel)"});
      case Control::LdsId: return id({"1", "700"});
      case Control::SrvId:
      case Control::UavId: return id({"1", "2", "3"}) + hints;
      case Control::ArenaId: return id({"8"}) += "_size(" + pickOf(spelling::sizes) + ")" + hints;
      case Control::LdsAtomic: return atomic() += id({"1", "700"});
      case Control::UavAtomic: return atomic() += id({"1", "2", "3"});
      case Control::Fence: return pickOf(spelling::fenceFlags) += pickOf(spelling::fenceFlags);
    }
    return "";
  }

  std::string precise() { return oneIn(20) ? pick({"_prec", "_prec(xy)", "_precmask(xy)"}) : ""; }

  std::string instruction(std::string& closing) {
    auto opcode = static_cast<Opcode>(random_() % std::size(opcodeTable));
    if (closesBlock(opcode) || opcode == Opcode::Func || opcode == Opcode::Ret) opcode = Opcode::Mov;
    const OpcodeInfo& row = info(opcode);
    std::string text(row.spelling);
    if (opcode == Opcode::Mov)
      text = pick({"mov", "mov", "mov", "flr", "invariant_move", "round_posinf", "round_zero"});
    if (opcode == Opcode::And) text = pick({"and", "iand"});
    if (opcode == Opcode::CallLogicalNz) text = pick({text, "callnz"});
    if (opcode == Opcode::ICountBits) text = pick({text, "icountbits", "ffb(hi)"});
    text += precise();
    text += control(opcode);
    std::vector<Data> sources(row.sources);
    for (unsigned i = 0; i < row.sources; ++i) sources[i] = dataOf(opcode, i);
    text += operands(row.destination, sources);
    if (opcode == Opcode::Case) text += " " + pick({"5", "-1", "010", "0x10", "4294967295", "1.0"});
    if (isCall(opcode)) text += sources.empty() ? " 7" : ", 007";
    closing = isIf(opcode)                  ? "endif\n"
              : opcode == Opcode::WhileLoop ? "endloop\n"
              : opcode == Opcode::Switch    ? "endswitch\n"
                                            : "";
    return text;
  }

  std::string composite(std::string& closing) {
    const Composite& row = allComposites()[random_() % allComposites().size()];
    std::string text = std::string(row.spelling) + precise();
    if (leastControlsOf(row).starts_with("_resource")) {
      text += fetchControl();
    } else {
      text += row.body.find('%') != std::string_view::npos && oneIn(2) ? "_zeroop(zero)" : leastControlsOf(row);
    }
    if (row.is(Composite::GivesNothing)) closing = "endif\n";
    return text + operands(closing.empty() ? Data::Float : Data::None, std::vector(row.sources, row.source));
  }

  std::string formats(unsigned count) {
    std::string text;
    for (unsigned lane = 0; lane < count; ++lane)
      text += fmt::format("_fmt{}({})", "xyzw"[lane],
                          pick({"float", "unknown", "sint", "uint", "mixed", "unorm", "snorm"}));
    return text;
  }

  std::string declaration() {
    const std::string type = "_type(" + pick({"1d", "2d", "buffer"}) += pick({"", ",unnorm"}) + ")";
    switch (random_() % 8) {
      case 0:
      case 1:
      case 2: {
        std::string text = "dcl_literal l" + pick({"0", "9", "65535"});
        for (int lane = 0; lane < 4; ++lane) text += ", " + number();
        return text;
      }
      case 3: return "dcl_resource_id(" + pick({"7", "255"}) + ")" + type += formats(oneIn(4) ? random_() % 4 : 4);
      case 4: return "dcl_uav_id(" + pick({"0", "11"}) + ")" + type += formats(oneIn(4) ? random_() % 4 : 1);
      case 5: return pick({"dcl_cb cb14[", "dcl_indexed_temp_array x9["}) += integer() + "]";
      case 6:
        return pick({"dcl_raw_uav_id(9)", "dcl_struct_uav_id(10) 12", "dcl_raw_srv_id(9)", "dcl_struct_srv_id(255) 16",
                     "dcl_global_flags refactoringAllowed", "dcl_global_flags enableRawStructuredBuffers"});
      default:
        return isPixel_ ? pick({"dcl_output_usage(pos) o2", "dcl_output_generic o3.xy__", "dcl_output_position o2",
                                "dcl_input_position_interp(linear_noperspective) v0.xy__", "dcl_input vObjIndex0",
                                "dcl_input_usage(generic)_interp(linear) v0"})
                        : pick({"dcl_num_thread_per_group 8, 4, 2", "dcl_num_thread_per_group 16, 2",
                                "dcl_total_num_thread_group 3, 4", "dcl_lds_size_per_thread 60", "dcl_lds_id(2) 128",
                                "dcl_struct_lds_id(3) 12, 5", "dcl_lds_sharing_mode _wavefrontRel"});
    }
  }

  std::mt19937_64 random_;
  bool isPixel_ = oneIn(3);
};

}  // namespace

Statement randomStatement(std::uint64_t seed) { return Generator(seed).run(); }

}  // namespace brcc::bench
