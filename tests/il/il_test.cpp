#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "core/il/printer.h"
#include "core/il/reader.h"
#include "core/il/target.h"

namespace brcc::il {
namespace {

using testing::HasSubstr;

const std::string pixelHead = "il_ps_2_0\ndcl_output o0\ndcl_cb cb0[2]\ndcl_literal l0, 0, 1, 2, 3\n";
const std::string computeHead = "il_cs_2_0\ndcl_num_thread_per_group 8\ndcl_lds_size_per_thread 8\ndcl_lds_id(1) 64\n";

Program valid(const std::string& text) {
  Diagnostics diagnostics;
  std::optional<Program> program = read(text, diagnostics);
  EXPECT_EQ(diagnostics.errorText(), "") << text;
  return program.value_or(Program{});
}

std::string errorsOf(const std::string& text) {
  Diagnostics diagnostics;
  const bool isValid = read(text, diagnostics).has_value();
  EXPECT_NE(isValid, diagnostics.hasErrors());
  return diagnostics.errorText();
}

/// Uses each kind of statement, written as the printer writes it.
const std::string canonical = R"(il_cs_2_0
; what this is
;
; no lockstep: threads exchange values only across barriers
dcl_num_thread_per_group 64
dcl_lds_size_per_thread 8
dcl_lds_sharing_mode _wavefrontRel
dcl_lds_id(0) 256
dcl_resource_id(3)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb1[4]
dcl_indexed_temp_array x0[9]
dcl_literal l7, 0x00000001, 0xFFFFFFFF, 0x3F800000, 0x00000000
; line 12 of "a \"b\"\\\012.br"
sample_resource(3)_sampler(0) r0.xyzw, cb1[vTid0.x + 2].xy00
whileloop
  ; line 13
  breakc_relop(ge) r0.xxxx, l7.zzzz
  imin r1.xy__, r1_neg(xy).xyzw, cb1[3].xyzw ; gather index
  switch vaTid0.xxxx
  case -1
    div_zeroop(zero)_x2_sat r2.0y1_, x0[r1.y]_invert_bx2_sign_divcomp(w)_abs.wzyx, l7.zzzz
  default
    ; line 13 of "other.br"
    call_logicalnz r1.xxxx, 5
  endswitch
endloop
lds_write_vec_lOffset(4) mem0.x_z_, r0.xyzw
fence_threads_lds_memory
lds_store_id(0) r1.xxxx, r0.yyyy
endmain
func 5
if_logicalz r0.xxxx
  ret_dyn
else
  cmp_relop(lt)_cmpval(-0.5) g[vTGroupid0.x + 1].xyzw, r0.xyzw, r1.xyzw, g[0].xyzw
endif
ret
end
)";

TEST(Printer, WritesWhatWasRead) { EXPECT_EQ(print(valid(canonical)), canonical); }

const std::string evergreen = R"(il_cs_2_0
dcl_num_thread_per_group 4, 2, 1
dcl_struct_lds_id(1) 16, 8
dcl_resource_id(0)_type(1d)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_struct_srv_id(1) 8
dcl_raw_uav_id(0)
dcl_uav_id(1)_type(2d)_fmtx(uint)
dcl_arena_uav_id(8)
sample_resource(0)_sampler(0)_coordtype(unnormalized) r0.xyzw, vAbsTid0.xyzw
resinfo_resource(0)_uint r0.xyzw, vTidInGrp0.xyzw
bufinfo_resource(1)_uav r0.x___
srv_struct_load_id(1) r0.xyzw, vThreadGrpId0.xyzw
uav_raw_store_id(0) mem0.x_z_, r0.xxxx, r0.xyzw
uav_arena_load_id(8)_size(short) r0.x___, r0.xxxx
uav_read_uinc_id(1) r0.x___, r0.xyzw, r0.zzzz
uav_cmp_id(0) r0.xxxx, r0.yyyy, r0.zzzz
lds_read_umax_resource(1) r0.x___, r0.xyzw, r0.zzzz
lds_dec_id(1) r0.xyzw, r0.zzzz
drcp_zeroop(zero) r0.xy__, r0.xyzw
endmain
end
)";

TEST(Printer, WritesEvergreensForms) {
  const std::string printed = print(valid(evergreen));
  EXPECT_EQ(printed.substr(0, printed.find("\nend")), evergreen.substr(0, evergreen.find("\nend")));
}

TEST(Reader, SaysWhatIsWrongWithMacrosAndBuffers) {
  const std::string macro = "mdef(1)_out(1)_in(1)\n";
  const std::pair<std::string, const char*> cases[] = {
      {macro + "mov out0, in0\n", "has no 'mend'"},
      {macro + "mov out0, l0\nmend\n" + pixelHead + "mcall(1)(r0),(l0)\nend",
       "line 2: l0 is not declared in this macro"},
      {macro + "mcall(1)(r0),(r0)\nmcall(1)(r0),(r0)\nmend\n" + pixelHead + "mcall(1)(r0),(l0)\nend",
       "nest more than 32"},
      {macro + "mend\n" + pixelHead + "mcall(1)(r0),()\nend", "has 1 outputs and 1 inputs"},
      {pixelHead + "mcall(4)(),()\nend", "macro 4 is not defined"},
      {pixelHead + "mov r0, in0\nend", "only a macro has"},
      {pixelHead + "bitalign_id(1) r0, r0, r0, r0\nend", "unsupported suffix '_id(1)'"},
      {pixelHead + "nrm_zeroop(what) r0, r0\nend", "line 5: expected zero"},
      {pixelHead + "uav_add_id(0) r0, r0\nend", "UAV 0 is not declared"},
      {pixelHead + "dcl_raw_uav_id(0)\nuav_load_id(0) r0, r0\nend", "needs a typed UAV, and 0 is raw"},
      {pixelHead + "dcl_raw_uav_id(0)\nuav_raw_store_id(0) r0, r0, r0\nend", "must be mem0"},
      {pixelHead + "dcl_raw_uav_id(0)\ndcl_struct_uav_id(0) 4\nend", "UAV 0 is declared twice"},
      {pixelHead + "dcl_struct_uav_id(0) 6\nend", "multiple of 4"},
      {computeHead + "dcl_max_thread_per_group 8\nend", "exclude each other"},
      {computeHead + "gds_add_id(0) r0, r0\nend", "global data share"},
      {"il_vs_2_0\nend", "graphics stages are not supported"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(errorsOf(text), HasSubstr(error)) << text;
}

TEST(Targets, EachHasFormsThatTheOtherLacks) {
  const auto errorsOn = [](Target target, const std::string& text) {
    Diagnostics diagnostics;
    checkTarget(valid(text), target, diagnostics);
    return diagnostics.errorText();
  };
  EXPECT_EQ(errorsOn(Target::Evergreen, evergreen), "");
  EXPECT_THAT(errorsOn(Target::Evergreen, pixelHead + "dcl_uav_id(16)_type(1d)\ndcl_literal l65536, 0, 0, 0, 0\nend"),
              testing::AllOf(HasSubstr("no UAV beyond"), HasSubstr("no literal beyond l65535")));
  EXPECT_THAT(errorsOn(Target::R700, evergreen), HasSubstr("only one UAV"));
  EXPECT_EQ(errorsOn(Target::R700, pixelHead + "nrm r0, r0\nbfi r0, r0, r0, r0\nend"),
            "line 6: this instruction needs Evergreen");
  EXPECT_THAT(errorsOn(Target::R700, pixelHead + "dcl_indexed_temp_array x0[5000]\nend"), HasSubstr("5000 registers"));
  EXPECT_THAT(errorsOn(Target::Evergreen, computeHead + "lds_load_id(1) r0.y, r0\nend"),
              testing::AllOf(HasSubstr("only for R7xx"), HasSubstr("only lane x")));
}

TEST(Printer, GivesALargeUavNumberTheDeclarationThatHoldsIt) {
  const std::string printed = print(valid(pixelHead + "dcl_uav_id(15)_type(1d)\ndcl_uav_id(16)_type(2d)\nend"));
  EXPECT_THAT(printed, HasSubstr("dcl_uav_id(15)_type(1d)_fmtx(uint)\ndcl_typed_uav_id(16)_type(2d)_fmtx(uint)\n"));
  EXPECT_EQ(print(valid(printed)), printed);
}

TEST(Printer, KeepsUsersTextInsideComments) {
  Program program;
  program.comments = {"name\nend\r"};
  program.sourceFiles = {"x\nend\n\"y.br"};
  program.instructions.push_back({.opcode = Opcode::Nop, .sourceLine = 4});
  const Program again = valid(print(program));
  EXPECT_EQ(again.sourceFiles, program.sourceFiles);
  EXPECT_EQ(again.instructions.size(), 1);
}

TEST(Reader, LocatesInstructions) {
  const Program program = valid(canonical);
  const Instruction& clamp = program.instructions[3];
  EXPECT_TRUE(clamp.isGatherIndex);
  EXPECT_EQ(clamp.line, 18);
  EXPECT_EQ(clamp.sourceLine, 13);
  EXPECT_EQ(program.sourceFiles[clamp.sourceFile], "a \"b\"\\\n.br");
}

TEST(Reader, TakesHandWrittenSpellings) {
  const std::pair<const char*, const char*> spellings[] = {
      {"MOV R0 , r1", "mov r0.xyzw, r1.xyzw"},
      {"mov r0.yw, r1.z", "mov r0._y_w, r1.zzzz"},
      {"mov r0.y00, r1.zw", "mov r0._y00, r1.zwww"},
      {"mov r0.__w, r1.bgr1", "mov r0.___w, r1.zyx1"},
      {"mov r0._1_w, r1.x___", "mov r0._1_w, r1.xyzw"},
      {"add r0.x, r1.x_neg(x), r2.xy_abs_neg", "add r0.x___, r1_neg(x).xxxx, r2_abs_neg(xyzw).xyyy"},
      {"iand r0, cb0[ 1 + r1.y ], cb0[r1.y-1]", "and r0.xyzw, cb0[r1.y + 1].xyzw, cb0[r1.y + 4294967295].xyzw"},
      {"/* a\ncomment; */ flr r0, vWinCoord.xy ; another", "round_neginf r0.xyzw, vWinCoord0.xyyy"},
      {"div r0, r1, r2", "div_zeroop(fltmax) r0.xyzw, r1.xyzw, r2.xyzw"},
      {"mul_ieee_d4 o0, r1, r2", "mul_ieee_d4 o0.xyzw, r1.xyzw, r2.xyzw"},
      {"dcl_literal l1, -2, +1.5f, 1e1, 4294967295", "l1, 0xFFFFFFFE, 0x3FC00000, 0x41200000, 0xFFFFFFFF"},
      {"dcl_literal l1, -.5, 0XaB, -inf, -0x1", "l1, 0xBF000000, 0x000000AB, 0xFF800000, 0xFFFFFFFF"},
  };
  for (const auto& [written, printed] : spellings)
    EXPECT_THAT(print(valid(pixelHead + written + "\nend")), HasSubstr(printed));
}

std::string errorsAsAmds(const std::string& text) {
  Diagnostics diagnostics;
  read(text, diagnostics, Syntax::Amd);
  return diagnostics.errorText();
}

// These two tables record what AMD's assembler does; compare_assembler holds the reader to the assembler itself.
TEST(Reader, GivesTextTheMeaningThatAmdsAssemblerDoes) {
  const std::string fetch = "dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)_fmty(uint)_fmtz(uint)_fmtw(uint)\n";
  const std::pair<std::string, const char*> meanings[] = {
      {"mov r0.zw, r1.xy", "mov r0.__zw, r1.xyyy"},
      {"mov r0, r1.x0", "r1.x000"},
      {"mov r0, r1._z", "r1.xzzz"},
      {"mov r0, r1.wZy1", "r1.wxy1"},
      {"mov r0.Yz, r1", "r0.x_z_"},
      {"mov r0, r1_neg(x).y_neg(xz)", "r1_neg(xz).yyyy"},
      {"mov r0, r1_divcomp(y)_divcomp(z)", "r1_divcomp(w)"},
      {"mov r0, cb0[r1.wy+-1]", "cb0[r1.w + 4294967295]"},
      {"mov_sat_x2\n r0 .x,\n\n r1\n _abs .y", "mov_x2_sat r0.x___, r1_abs.yyyy"},
      {"mov r0, r1.yabs r2, r0", "r1.yyyy\nabs r2"},
      {"dcl_global_flags refactoringAllowed mov r7, r1", "mov r7"},
      {"dcl_literal l1, 1.00000005960464477539062500001, 1e-50, 1e50, 1else",
       "0x3F800000, 0x00000000, 0x7F800000, 0x00000001"},
      {fetch + "sample_resource(0)_sampler(0)_aoffimmi(1.3,63.5,0) r0, r1", "0x3F800000, 0x427C0000"},
      {"dcl_output_usage(pos) o2\nmov o3, l0", "o2.xyzw\ndcl_output_usage(generic) o3"},
  };
  for (const auto& [written, printed] : meanings) {
    const std::string text =
        fmt::format("{}{}\nend", pixelHead,
                    written.ends_with("else") ? fmt::format("if_logicalz r0\n{}\nendif", written) : written);
    EXPECT_THAT(print(valid(text)), HasSubstr(printed));
    EXPECT_EQ(errorsAsAmds(text), "") << written;
  }
}

TEST(Reader, CanRefuseWhatAmdsAssemblerDoes) {
  const std::string head = computeHead + "dcl_raw_uav_id(0)\ndcl_cb cb0[2]\n";
  for (const char* statement : {"MOV r0, r1",
                                "mul_IEEE r0, r1, r1",
                                "mov r0, r1 /* c */",
                                "round_posinf r0, r1",
                                "ffb(lo) r0, r1",
                                "mov r0, r1_neg",
                                "dcl_uav_id(16)_type(1d)",
                                "mov_sat g[0], r1",
                                "mov r0, r1.x_z_",
                                "mov r0, r1.xg",
                                "mov r0, cb0[0+r1.x]",
                                "mov r0, cb0[r1.x-1]",
                                "mov r0, cb0[r1]",
                                "mov r0, cb0[0x1]",
                                "uav_xchg_id(0) r0, r1",
                                "uav_read_inc_id(0) r0, r1, r1",
                                "lds_udec_id(1) r0, r1",
                                "uav_dadd_id(0) r0.xy, r1, r1",
                                "ddiv_zeroop(zero) r0.xy, r1, r1",
                                "div_zeroop( zero) r0, r1, r1",
                                "uav_raw_store_id(0)_cached mem, r0, r1",
                                "dcl_literal l0, 1., 0, 0, 0",
                                "dcl_literal l0, +1, 0, 0, 0",
                                "dcl_resource_id(0)_type(2d)",
                                "mdef(1)_out(0)_in(0)\nNOP\nmend",
                                "end\nnonsense"}) {
    const std::string text = head + statement + "\nend";
    EXPECT_EQ(errorsOf(text), "") << statement;
    EXPECT_THAT(errorsAsAmds(text), HasSubstr("AMD's assembler does not take")) << statement;
  }
  EXPECT_THAT(errorsAsAmds("; a comment\n" + head + "end"), HasSubstr("the version must come before comments"));
  EXPECT_EQ(errorsAsAmds(canonical), "");
}

TEST(Reader, TakesFilesAsUsersSaveThem) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : canonical) saved += c == '\n' ? "\r\n" : std::string(1, c);
  saved.replace(saved.find("endmain"), 7, "endmain ; caf\xE9");
  EXPECT_EQ(print(valid(saved.substr(0, saved.size() - 2))), canonical);
}

TEST(Reader, NamesEncodingsThatItCannotRead) {
  std::string little, big, oldMac = canonical;
  for (const char c : canonical) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& text : {little, big, "\xFF\xFE" + little, "\xFE\xFF" + big})
    EXPECT_THAT(errorsOf(text), HasSubstr("UTF-16"));
  std::ranges::replace(oldMac, '\n', '\r');
  for (const std::string& text : {oldMac, oldMac + "\n"}) EXPECT_THAT(errorsOf(text), HasSubstr("CR alone"));
}

TEST(Validator, GivesTheLineAndTheReason) {
  const std::pair<std::string, const char*> faults[] = {
      {pixelHead + "frob r0, r1", "line 5: unknown or unsupported instruction 'frob'"},
      {pixelHead + "add r0, r1", "line 5: expected ',', found the end of the line"},
      {pixelHead + "mov r0, r1, r2", "line 5: expected the end of the line, found ','"},
      {pixelHead + "mov r0.yx, r1", "line 5: the lanes of a mask must be in the order"},
      {pixelHead + "mov r0, q1", "line 5: expected a register, found 'q1'"},
      {pixelHead + "mov r99999999999, r1", "line 5: this number does not fit"},
      {pixelHead + "mov r65536, r1", "line 5: r65536 is beyond the last"},
      {pixelHead + "mov l0, r1", "line 5: l0 cannot be written"},
      {pixelHead + "mov r0, mem0", "line 5: mem0 cannot be read"},
      {pixelHead + "mov r0, o1", "line 5: o1 is not declared"},
      {pixelHead + "add r0,\n  r1,\n  r2.q", "line 7: expected a swizzle"},
      {pixelHead + "mov r0, cb0[l1.x]", "line 5: l1 is not declared"},
      {pixelHead + "mov r0, cb0[4096]", "line 5: cb0[4096] is outside cb0"},
      {pixelHead + "mov r0, vaTid0", "line 5: vaTid0 needs a compute shader"},
      {pixelHead + "dcl_literal l0, 1, 1, 1, 1", "line 5: l0 is declared twice"},
      {pixelHead + "dcl_indexed_temp_array x0[4000000000]", "line 5: indexed temporaries must not"},
      {pixelHead + "load_resource(2) r0, r1", "line 5: resource 2 is not declared"},
      {pixelHead + "iadd r0, r1_x2, r1", "line 5: a source of iadd takes no modifier but _neg and _abs"},
      {pixelHead + "ixor r0, r1_neg(x), r1", "line 5: a source of ixor takes no modifier"},
      {pixelHead + "iadd_sat r0, r1, r1", "line 5: the result of iadd is not a float"},
      {pixelHead + "dadd r0.yz, r1, r1", "line 5: dadd writes a double"},
      {pixelHead + "break", "line 5: 'break' is outside any loop"},
      {pixelHead + "switch r0\ncase 1\ncontinue\nendswitch", "line 7: 'continue' is outside any loop"},
      {pixelHead + "switch r0\nnop\nendswitch", "line 6: 'nop' comes before the first label"},
      {pixelHead + "switch r0\ncase 1\ncase 1\nendswitch", "line 7: 'case' repeats a label"},
      {pixelHead + "whileloop\nendif", "line 6: 'endif' has no matching 'if'"},
      {pixelHead + "if_logicalz r0\nelse\nelse\nendif", "line 7: 'else' has no matching 'if'"},
      {pixelHead + "whileloop\nendmain\nfunc 1\nendloop", "line 5: 'whileloop' is never closed"},
      {pixelHead + "if_logicalz r0\nret\nendif", "line 6: 'ret' cannot be inside a block"},
      {pixelHead + "call 3", "line 5: 'call' names function 3, which is not defined"},
      {pixelHead + "func 1\nret", "line 5: 'endmain' must come before functions"},
      {pixelHead + "endmain\nnop", "line 6: this instruction is outside"},
      {pixelHead + "endmain\nfunc 1\ncall 2\nret\nfunc 2\ncall 1\nret", "line 10: 'call' makes function 1 recursive"},
      {computeHead + "lds_write_vec_lOffset(8) mem0, r0", "line 5: offset 8 must be a multiple of 4 below"},
      {computeHead + "lds_load_id(0) r0, r0", "line 5: shared array 0 is not declared"},
      {computeHead + "dcl_lds_id(2) 32768", "line 5: shared arrays must be"},
      {computeHead + "discard_logicalz r0", "line 5: discard_logicalz needs a pixel shader"},
      {"il_cs_2_0\nnop", "line 2: a compute shader needs dcl_num_thread_per_group"},
      {"ps_2_0", "line 1: expected il_ps_2_0 or il_cs_2_0"},
  };
  for (const auto& [text, message] : faults) EXPECT_THAT(errorsOf(text + "\nend\n"), HasSubstr(message));
  EXPECT_EQ(errorsOf(pixelHead), "line 4: the shader has no 'end'");
  EXPECT_EQ(errorsOf(""), "line 1: there is no shader here");
}

TEST(Validator, BoundsDepth) {
  auto chain = [](unsigned depth) {
    std::string text = pixelHead + "call 1\nendmain\n";
    for (unsigned i = 1; i < depth; ++i) text += "func " + std::to_string(i) + "\ncall " + std::to_string(i + 1) + "\n";
    return text + "func " + std::to_string(depth) + "\nend";
  };
  EXPECT_EQ(errorsOf(chain(32)), "");
  EXPECT_THAT(errorsOf(chain(33)), HasSubstr("more than 32 deep"));
  EXPECT_THAT(errorsOf(chain(50000)), HasSubstr("more than 32 deep"));
  std::string nest = pixelHead;
  for (int i = 0; i < 50000; ++i) nest += "whileloop\n";
  EXPECT_THAT(errorsOf(nest + "end"), HasSubstr("nested too deeply"));
}

TEST(Validator, WarnsOfObjectIndex) {
  Diagnostics diagnostics;
  EXPECT_TRUE(read(pixelHead + "mov g[vObjIndex0.x], l0\nend", diagnostics));
  ASSERT_EQ(diagnostics.all().size(), 1);
  EXPECT_THAT(diagnostics.all()[0].message, HasSubstr("vaTid0"));
}

TEST(Reader, RejectsOrRoundTripsDamagedText) {
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = canonical;
    for (unsigned edits = 1 + random() % 3; edits != 0; --edits) {
      const std::string splice = random() % 4 == 0 ? std::string(1, static_cast<char>(random()))
                                                   : canonical.substr(random() % canonical.size(), random() % 6);
      const std::size_t position = random() % text.size();
      text.replace(position, random() % 6, splice);
    }
    Diagnostics diagnostics;
    if (const std::optional<Program> program = read(text, diagnostics)) {
      ++accepted;
      const std::string printed = print(*program);
      ASSERT_EQ(print(valid(printed)), printed) << text;
    } else {
      ASSERT_THAT(diagnostics.errorText(), testing::StartsWith("line ")) << text;
    }
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace brcc::il
