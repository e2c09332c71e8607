// What the compiler writes, where running it would not show a fault: host text, bindings, and the shape of the IL.
#include <gmock/gmock.h>

#include "compiler/emit/emit.h"
#include "compiler/emit/literal_pool.h"
#include "compiler/lower/lower.h"
#include "core/ir/printer.h"
#include "core/ir/reader.h"
#include "core/opt/passes.h"
#include "differential/generator.h"
#include "harness/compiler.h"

namespace brcc {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view copy = "kernel void copy(float a<>, out float o<>) { o = a; }\n";

std::string file(std::string_view name, std::string_view source, std::string_view flags = "",
                 const harness::Headers& headers = {}) {
  const auto result = harness::compile(source, flags, headers);
  for (const driver::OutputFile& output : result->files) {
    if (output.path == name) return output.contents;
  }
  ADD_FAILURE() << "no " << name << '\n' << harness::messagesOf(*result);
  return {};
}

std::size_t count(std::string_view text, std::string_view part) {
  std::size_t found = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

TEST(LiteralPool, ComputesWhatNoLiteralHasRoomFor) {
  std::vector<il::Literal> literals;
  emit::LiteralPool pool(literals);
  std::uint32_t word = 0;
  while (pool.find({word, word + 1, word + 2, word + 3})) word += 4;
  const auto valueOf = [&](const il::Source& source) {
    return il::find(literals, source.reg.number)->value[static_cast<unsigned>(source.swizzle[0])];
  };
  for (const std::uint32_t wanted : {0xFFFFFFFFU, 0x12345678U, 0U}) {
    const auto [high, factor, low] = pool.halvesOf(wanted);
    EXPECT_EQ(valueOf(high) * valueOf(factor) + valueOf(low), wanted);
  }
  EXPECT_EQ(std::ranges::max(literals, {}, &il::Literal::number).number, 65535);
}

TEST(HostCode, PassesThroughByteForByte) {
  const std::string host =
      "#include <vector>\r\n#include \"absent.h\"\n// caf\xE9 kernel void no(float a<>)\n"
      "template <class T> struct Box : public Base<T>, Other<int> { friend class Pal<T>; };\n"
      "template class Box<int>;\nextern \"C\" { int kernel(int reduce); }\nfloat kernel2[9], out;\n"
      "const char* text = R\"x(float s<4>; \")x\"; long big = 1'000'000;\n"
      "#pragma pack(push, 1)\ntypedef struct { short magic; int size; } Bitmap;\n#pragma pack(pop)\n"
      "#if 0\nit's not C\n#endif\nbool less(int a, int b, int c) { bool r = a<b, s = b>c; return a<b>c; }\n";
  EXPECT_THAT(file("test.cpp", std::string(copy) + host), testing::EndsWith("\n" + host));
}

TEST(HostCode, HasItsStreamsRewrittenEvenWhereOnlyCppLooks) {
  const std::string text = file("test.cpp",
                                "void f(float s<>);\n#ifdef HOST_ONLY\nstatic unsigned int a<h, (w > 1)>, n, "
                                "b<2>;\n#endif\n#define MAKE(x) float x<8>;\n");
  EXPECT_THAT(text, HasSubstr("void f(::brook::Stream<float > s);"));
  EXPECT_THAT(
      text,
      HasSubstr("static ::brook::Stream<unsigned int > a(2, __brook_extents((w > 1), h)); static unsigned int  n;"));
  const std::string vectors = "typedef struct { unsigned char2 c; } S; unsigned int4 s<2>; unsigned int4* p;";
  EXPECT_THAT(file("test.cpp", vectors), HasSubstr("::brook::Stream<uint4 > s(1, __brook_extents(2)); uint4* p;"));
  EXPECT_THAT(file("test.h", vectors), HasSubstr("typedef struct {\n  uchar2 c;\n} S;"));
  EXPECT_THAT(text, HasSubstr("#define MAKE(x) ::brook::Stream<float > x(1, __brook_extents(8));"));
}

TEST(HostCode, KeepsItsLineNumbersAndTheDirectivesInsideKernels) {
  EXPECT_THAT(file("test.cpp", "kernel void k(out int o<>)\n{\n#define N 4\n  o = N;\n}\nint n = N;\n"),
              testing::EndsWith("#line 1 \"test.br\"\n\n\n#define N 4\n\n\nint n = N;\n"));
  EXPECT_THAT(file("test.cpp", copy, "-n l"), Not(HasSubstr("#line")));
}

TEST(HostCode, KeepsTheHelpersThatCppCanCompileOrThatItCalls) {
  const std::string text =
      file("test.cpp",
           "float plain(float x) { return x * x; }\nstatic float called(float x) { return x; }\n"
           "float4 brook(float4 v) { return v * v; }\nint main() { return called(0); }\n"
           "kernel void k(float4 a<>, out float4 o<>) { o = brook(a) + plain(a.x) + called(a.y); }");
  EXPECT_THAT(text, HasSubstr("float plain(float x)"));
  EXPECT_THAT(text, HasSubstr("static float called("));
  EXPECT_THAT(text, Not(HasSubstr("v * v")));
}

TEST(HostCode, TakesInAHeaderWithKernelsAndLeavesOthersToCpp) {
  const harness::Headers headers = {
      {"types.h", "typedef struct { float x; } P;\n"},
      {"inc/lib.br", "#pragma once\nint helper();\nkernel void k(P p<>, out float o<>) { o = p.x; }\n"}};
  const std::string source = "#include \"types.h\"\n#include \"lib.br\"\n#include \"lib.br\"\n";
  const std::string text = file("test.cpp", source, "-Iinc", headers);
  EXPECT_EQ(count(text, "int helper();"), 1U);
  EXPECT_THAT(text, Not(HasSubstr("#include \"lib.br\"")));
  EXPECT_THAT(file("test.h", source, "-Iinc", headers), HasSubstr("#include \"types.h\""));
  EXPECT_EQ(file("test.d", source, "-Iinc -MD", headers), "test.cpp: \\\n  test.br \\\n  types.h \\\n  inc/lib.br\n");
}

TEST(Stubs, DeclareHostFunctionsOnRequest) {
  const std::string source = "int twice(int x) { return 2 * x; } static void hidden() {} int main() {}";
  EXPECT_THAT(file("test.h", source, "-e"), testing::ContainsRegex("\nextern \"C\" int twice\\(int x\\);\n\n#endif"));
}

TEST(Source, GivesTheSameIlHoweverItWasSaved) {
  const std::string clean =
      "#define TWO \\\n  2\n// cafe\nkernel void k(float a<>, out float o<>) {\n  o = a * TWO;\n}\n";
  std::string windows;
  for (const char c : clean) windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::string latin = clean, pasted = clean;
  pasted.replace(pasted.find(" void"), 1, "\xC2\xA0");
  latin[latin.find("cafe") + 3] = '\xE9';
  for (const std::string& saved : {windows, "\xEF\xBB\xBF" + clean, latin, pasted, clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(file("test_k.il", saved, "-k"), file("test_k.il", clean, "-k"));
  }
}

TEST(Bindings, KeepAmdsConstantsFirstAndAddNoneToAPlainPixelShader) {
  const std::string source =
      "kernel void k(float a<>, float g[], int n, int t[4], out float o[][]) { o[n][t[1]] = a + g[n]; }";
  const auto slots = [](const std::string& il) {
    std::string list;
    for (std::size_t at = il.find(";   cb1["); at != std::string::npos; at = il.find(";   cb1[", at + 1)) {
      list += il.substr(at + 13, il.find_first_of(":\n", at) - at - 13) + '|';
    }
    return list;
  };
  EXPECT_EQ(slots(file("test_k.il", source, "-k")), "int n|int pitch of o|");
  EXPECT_EQ(slots(file("test_k_addr.il", source, "-k")),
            "int4 size of stream a|int4 size of the resource that holds a|int4 size of stream g|int4 size of the "
            "resource that holds g|"
            "int n|int pitch of o|int4 size of stream o|int4 size of the resource that holds o|int4 domain offset|int4 "
            "domain size|");
}

/// The instructions of a kernel of `a`, `b`, `n` and `o`.
std::string instructions(std::string_view statements, std::string_view flags = "") {
  const std::string il =
      file("test_k.il", fmt::format("kernel void k(float4 a<>, float4 b, int n, out float4 o<>) {{ {} }}", statements),
           fmt::format("-k {}", flags));
  return il.substr(il.find("; line"));
}

TEST(Optimiser, LeavesOnlyWhatIsNeeded) {
  EXPECT_EQ(count(instructions("o = a * b + a;"), "\n"), 5U);
  EXPECT_EQ(count(instructions("float4 unused = sin(a); o = (a + b) * (b + a);"), "add "), 1U);
  EXPECT_THAT(instructions("o = n / 7 + n % 16;"), Not(testing::ContainsRegex("udiv|umod")));
  EXPECT_THAT(instructions("float t[2]; t[0] = a.x; t[1] = 2 + 3; o = t[0] > 0 ? t[1] : b.x;"),
              Not(testing::ContainsRegex("x0|if_")));
  const std::string loop = instructions("o = 0; for (int i = 0; i < n; ++i) o += sqrt(b) * i;");
  EXPECT_LT(loop.find("sqrt_vec"), loop.find("whileloop"));
  EXPECT_THAT(instructions("o = a * b + a;", "--fast-math"), HasSubstr("mad_ieee"));
  EXPECT_THAT(instructions("o = a * (n ? 0.1 : 2.0 / 3);", "-O0"), Not(HasSubstr("d2f")));
  EXPECT_THAT(instructions("o = a.x * 0.1;", "-a"), HasSubstr("dmul"));
}

TEST(Ir, ReadsBackAsItWasPrinted) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto result = harness::compile(differential::generate(seed, true).source, "-w0 -r --fast-math");
    ASSERT_EQ(harness::faultsInIl(*result), "") << seed;
    const signature::KernelSignature& kernel = result->kernels.at(0).signature;
    lower::MathLibrary library;
    const signature::Technique& technique =
        seed % 2 == 0 || kernel.translated.passes.empty() ? kernel.general : kernel.translated;
    const emit::Shader shader{*result->module.launchable.at(0).kernel, kernel, technique, 0};
    const std::string text = ir::print(emit::buildShader(shader, library, result->diagnostics));
    ASSERT_EQ(ir::print(ir::read(text)), text) << seed;
  }
}

TEST(Ir, TheVerifierNamesThePassThatLeftAFault) {
  ir::Function function = ir::read("%a: i32 = thread\nstore_output #0.x %a");
  function[function.blocks[ir::Function::entry][0]].type = ir::Type::F32;
  EXPECT_THAT([&] { opt::optimize(function, opt::Verification::On); },
              testing::ThrowsMessage<std::logic_error>(HasSubstr("after promote-variables: thread")));
}

}  // namespace
}  // namespace brcc
