// Every diagnostic has a case here, with the place that it must point at.
#include <gmock/gmock.h>

#include <set>

#include "compiler/driver/deep_stack.h"
#include "core/support/render.h"
#include "harness/compiler.h"
#include "harness/expected.h"

namespace brcc {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

struct Case {
  std::string_view name;
  std::string source;  ///< A backquote marks where the one diagnostic starts.
  std::string_view flags = "";
};

std::string body(std::string_view statements) {
  return fmt::format(
      "typedef struct {{ float mass; }} S;\n"
      "kernel void k(float a<>, float4 v<>, int n, float g[][], out float o<>) {{\no = a;\n{}\n}}\n",
      statements);
}

std::string group(std::string_view statements) {
  return fmt::format(
      "Attribute[GroupSize(64)]\nkernel void k(out int o[]) {{\nint me = instanceInGroup().x;\no[me] = 1;\n{}\n}}\n",
      statements);
}

std::string attribute(std::string_view list) {
  return fmt::format("Attribute[{}]\nkernel void k(out int o[]) {{ o[0] = 1; }}", list);
}

std::string manyArrays() {
  std::string text = "kernel void `k(";
  for (int i = 0; i < 15; ++i) text += fmt::format("int t{}[2], ", i);
  return text + "out int o<>) { o = 1; }";
}

const std::vector<Case> sourceCases = {
    {"not-text", "`k\0e\0r\0"s},
    {"limit-exceeded", body("float big[`100000];")},
    {"unterminated-comment", "int x; `/* on and on"},
    {"unknown-directive", "#`defin X 1"},
    {"malformed-directive", "#define `1 2"},
    {"malformed-directive", "#define F(a, `a) a"},
    {"malformed-directive", "#define F(a) `#b"},
    {"malformed-directive", "#if 1 + `)\n#endif"},
    {"malformed-directive", "#if 1 / `0\n#endif"},
    {"malformed-directive", "#`ifdef\n#endif"},
    {"malformed-directive", "#line `x"},
    {"extra-tokens", "#if 1\n#endif `X"},
    {"unmatched-directive", "#`if 1\n"},
    {"unmatched-directive", "#`endif"},
    {"unmatched-directive", "#if 1\n#else\n#`else\n#endif"},
    {"user-error", "#ifndef SIZE\n`#error define SIZE\n#endif"},
    {"user-warning", "`#warning slow"},
    {"include-not-found", body("`#include \"steps.h\"")},
    {"macro-redefined", "#define N 1\n#define `N 2"},
    {"macro-arguments", "#define F(a, b) a\n`F(1)"},
    {"unterminated-macro-call", "#define F(a) a\n`F(1"},
    {"invalid-paste", "#define F(a, b) a##b\n`F(+, x)"},
    {"syntax", body("o = a + `;")},
    {"syntax", body("o = a`\no = a;")},
    {"syntax", body("o = (a + a`;")},
    {"syntax", body("o = g[1][2`;")},
    {"syntax", body("o = a `@ a;")},
    {"syntax", body("if (a `1) { o = a; } else o = a;")},
    {"syntax", body("for (n = 0; n `4; n++) { o = a; break; }")},
    {"syntax", body("float x = `/ 2; o = x;")},
    {"syntax", "kernel void k(out float o<>) { o = 1;`\nkernel void j(out float o<>) { o = 1; }"},
    {"invalid-literal", body("o = `1.0x;")},
    {"invalid-literal", body("n = `09;")},
    {"invalid-literal", body("n = `4294967296L;")},
    {"invalid-literal", body("n = `18446744073709551616ULL;")},
    {"unsupported", body("`unsigned long wide;")},
    {"unsupported", "`template <class T>\nkernel void k(T a<>, out T o<>) { o = a; }"},
    {"unsupported", "template <class T> T same(T x) { return x; }\n" + body("o = `same(a);")},
    {"unsupported", "template <class T> struct Box { T x; };\n" + body("`Box<float> box;")},
    {"unsupported", "kernel float `operator+(float2 a, float b) { return b; }"},
    {"not-in-kernels", body("float `*p;")},
    {"not-in-kernels", body("o = `*a;")},
    {"not-in-kernels", body("n = *`(int*)&a;")},
    {"not-in-kernels", body("`union { float f; int i; } u; u.f = a; n = u.i;")},
    {"not-in-kernels", "typedef `union { float f; int i; } U;\n" + body("U u; u.f = a;")},
    {"not-in-kernels", "`union U { float f; int i; };\n" + body("U u; u.f = a;")},
    {"not-in-kernels", body("typedef float F`<>;")},
    {"not-in-kernels", group("atomicAdd(`&o[0], 1);")},
    {"not-in-kernels", body("o = `\"text\";")},
    {"not-in-kernels", body("`goto end; end: ;")},
    {"not-in-kernels", body("float s`<10>;")},
    {"stream-declaration", "int main() { float `s<>; }"},
    {"stream-declaration", "int main() { float `s<1, 2, 3, 4, 5>; }"},
    {"stream-declaration", "int main() { float `s<4> = 0; }"},
    {"stream-declaration", "int main() { float `s<16>[3]; }"},
    {"stream-declaration", "typedef float `Row<16>;"},
    {"stream-of-arrays", "kernel void k(float `a<>[2], out float o<>) { o = 1; }"},
    {"stream-of-arrays", "kernel void k(float `a[2]<>, out float o<>) { o = 1; }"},
    {"stream-of-arrays", "int main() { float `s[3]<16>; }"},
};

const std::vector<Case> declarationCases = {
    {"unknown-type", body("`flaot x = a; o = x;")},
    {"missing-type", "kernel `k(out float o<>) { o = 1; }"},
    {"invalid-type", body("void `x;")},
    {"invalid-type", "kernel void k(bool `b<>, out float o<>) { o = b; }"},
    {"misplaced-qualifier", body("`static float x;")},
    {"misplaced-qualifier", group("`volatile shared int x;")},
    {"misplaced-qualifier", body("`out float x;")},
    {"misplaced-qualifier", "kernel void k(`shared float x, out float o<>) { o = x; }"},
    {"misplaced-qualifier", "kernel void k(`iter float x, out float o<>) { o = x; }"},
    {"misplaced-qualifier", "kernel void k(`iter float g[], out float o<>) { o = g[0]; }"},
    {"misplaced-qualifier", "kernel void k(`uniform float x<>, out float o<>) { o = x; }"},
    {"misplaced-qualifier", "kernel void k(`iter out float o<>) { o = 1; }"},
    {"misplaced-qualifier", "reduce void r(int a<>, `in reduce int s<>) { s += a; }"},
    {"redefinition", body("float x; int `x;")},
    {"redefinition", body("float `a;")},
    {"redefinition", "kernel int f() { return 1; }\nkernel int `f() { return 2; }"},
    {"conflicting-prototype", "kernel int `f(float x);\nkernel int f(int x) { return x; }"},
    {"conflicting-prototype",
     "Attribute[GroupSize(8)] kernel void `k(out int o[]);\nkernel void k(out int o[]) { o[0] = 1; }"},
    {"not-constant", body("float t[`n];")},
    {"not-constant", body("switch (n) { case `n: break; }")},
    {"array-size", body("float t[`0];")},
    {"array-size", body("float `t[];")},
    {"array-size", "kernel void k(float `t[5][], out float o<>) { o = t[0][0]; }"},
    {"uninitialized-const", body("const float `c;")},
    {"too-many-initializers", body("float2 p = {1, 2, `3};")},
    {"reserved-name", "kernel void `delete(out float o<>) { o = 1; }"},
    {"invalid-attribute", attribute("`Threads(4)")},
    {"invalid-attribute", attribute("GroupSize(`2048)")},
    {"invalid-attribute", attribute("GroupSize(64, `32)")},
    {"invalid-attribute", attribute("`GroupSize()")},
    {"invalid-attribute", attribute("GroupSize(8), `GroupSize(8)")},
    {"compute-output", "Attribute[GroupSize(8)] kernel void k(out int `o<>) { o = 1; }"},
    {"needs-group", body("shared float4 `tile[64];")},
    {"needs-group", body("`syncGroup();")},
    {"not-in-reduction", "reduce void r(int a<>, reduce int s<>) { s += `instance().x; }"},
    {"not-in-reduction", "reduce void r(float a<>, reduce float s<>) { s += `indexof(a).x; }"},
    {"not-in-reduction", "reduce void `r(int a<>, reduce int s<>) { assert(a > 0); s += a; }"},
    {"reduction-signature", "reduce void r(int a<>, int `b<>, reduce int s<>) { s += a; }"},
    {"reduction-types", "reduce void r(int a<>, reduce float2 `s<>) { s += a; }", "-p cpu"},
    {"missing-kernel", "void k(float a<>, `out float o<>) { o = a; }"},
    {"invalid-shared", group("shared int tile[64] = `{1};")},
    {"invalid-shared", group("shared float4 `tile[4096];")},
    {"too-many-resources", manyArrays()},
    {"needs-evergreen", group("shared int tile[64]; `tile[63 - me] = 1;")},
    {"not-on-r700", group("shared int tile[64]; `tile[0] = 1;"), "--target=r700"},
    {"beyond-target", "kernel void `k(int a<>, out float o<>) { float t[5000]; t[a] = 1; o = t[a * 2]; }",
     "--target=r700"},
    {"risk-on-target",
     "Attribute[GroupSize(64)] kernel void `k(int n, out int o[]) { while (n--) syncGroup(); o[0] = 1; }",
     "--target=evergreen"},
    {"beyond-target", "kernel void `k(int a<>, out int bins[]) { atomicAdd(bins[a], 1); }", "--target=r700"},
    {"lost-updates", "kernel void k(int v<>, out int bins[]) { `bins[v] += 1; }"},
    {"lost-updates", "kernel void k(float v<>, out int bins[]) { int i = (int)(v * 8); `bins[i]++; }"},
    {"lost-updates", "kernel void k(int v<>, out int top[]) { `top[v & 3] = max(top[v & 3], v); }"},
    {"atomic-beside-vout",
     "kernel void k(int a<>, out int n[], vout [] int e<>) { e = `atomicAdd(n[0], a); push(e); }"},
    {"no-output", "kernel void `k(float a<>) {}"},
    {"ignored-size", "kernel void k(out float `o[8]) { o[0] = 1; }"},
    {"ignored-size", "kernel void k(out float o`<8>) { o = 1; }"},
    {"not-a-fold", "reduce void `r(double a<>, reduce double s<>) { s = (s + a) / 2; }"},
    {"unwritten-output", "kernel void k(out float o<>, out float `p<>) { o = 1; }"},
    {"uninitialized-read", body("float x; o = `x;")},
    {"uninitialized-read", body("float sum; while (n--) `sum += a;")},
    {"divergent-barrier", group("if (me < 8) `syncGroup();")},
    {"divergent-barrier", group("for (int i = 0; i < me; ++i) `syncGroup();")},
    {"divergent-barrier", group("if (me > 8) return; `syncGroup();")},
};

const std::vector<Case> expressionCases = {
    {"undeclared", body("o = `b + b;")},
    {"undeclared", body("o = `sqtr(a);")},
    {"host-variable", "float scale = 2;\n" + body("o = `scale;")},
    {"not-a-value", body("o = `g[1];")},
    {"not-a-value", body("o = `sqrt;")},
    {"not-callable", body("o = `a(1);")},
    {"undefined-function", "float f(float);\n" + body("o = `f(a);")},
    {"recursion", "kernel int f(int x) { return `f(x); }"},
    {"argument-count", body("o = `min(a);")},
    {"argument-count", "kernel int f(int x) { return x; }\n" + body("n = `f();")},
    {"invalid-argument", body("n = mulhi(`a, n);")},
    {"invalid-argument", "kernel int f(float t[]) { return 1; }\n" + body("n = f(`g);")},
    {"invalid-argument", body("atomicAdd(`n, 1);")},
    {"invalid-argument", "kernel void k(float a<>, out float s[]) { atomicAnd(`s[0], a); }"},
    {"invalid-argument", body("o = extent(`n).x;")},
    {"not-in-reduction", "reduce void k(float a<>, reduce float r<>) { r += a / `extent(a).x; }"},
    {"invalid-shared",
     "Attribute[GroupSize(2)] kernel void k(out double o[]) { shared struct { int n; double d; } `s; o[0] = "
     "atomicAdd(s.d, 1); }"},
    {"invalid-argument", body("printf(\"%d\", `a);")},
    {"invalid-argument", body("printf(\"%lld\", `n);")},
    {"argument-count", body("`printf(\"%d %d\", n);")},
    {"invalid-format", body("printf(`\"%n\", n);")},
    {"invalid-format", body("printf(`\"%*d\", n, n);")},
    {"no-overload",
     "kernel int f(int2 x) { return 1; }\nkernel int f(int x, int y) { return 2; }\n" + body("n = `f(n, n, n);")},
    {"no-overload", "kernel int f(int x, float y) { return 1; }\nkernel int f(float x, int y) { return 2; }\n" +
                        body("n = `f(n, n);")},
    {"invalid-operand", body("n = a `& 2;")},
    {"invalid-operand", body("n = `~a;")},
    {"invalid-operand", body("switch (`a) {}")},
    {"invalid-conversion", body("S s = {1}; o = `s;")},
    {"lossy-conversion", body("n = `a;")},
    {"lossy-conversion", body("o = a * `1e50;")},
    {"lossy-conversion", body("char c = `300;")},
    {"lossy-conversion", body("double d = a; o = `d;")},
    {"width-conversion", body("o = `v;")},
    {"constructor-width", body("v = `float4(a, a, a, a, a);")},
    {"uneven-constructor", body("v = `float4(a, a, a);")},
    {"uneven-constructor", body("v = `float4(v, a);")},
    {"invalid-condition", body("if (`v > 0) o = 1;")},
    {"no-such-member", body("S s = {1}; o = s.`mas;")},
    {"no-such-member", body("o = v.xy.`z;")},
    {"not-an-array", body("o = `a[1];")},
    {"invalid-index", body("S s = {1}; o = g[`s][0];")},
    {"index-out-of-range", body("float t[2] = {1, 2}; o = t[`2];")},
    {"not-assignable", body("`g[0][0] = a;")},
    {"not-assignable", body("const int c = 1; `c++;")},
    {"not-assignable", body("typedef const int Fixed; Fixed c = 1; `c++;")},
    {"not-assignable", body("`v.xx = v.yz;")},
    {"not-assignable", "kernel void f(out float x<>) { x = 1; }\n" + body("f(`a + 1);")},
    {"invalid-indexof", body("v = indexof(`g);")},
    {"division-by-zero", body("n = n / `0;")},
    {"shift-count", body("n = n << `40;")},
    {"shift-count", body("n >>= `-1;")},
    {"suffix-l", body("long long x = `1L << 40; o = x;")},
    {"suffix-l", body("o = `1024L * 1024 * 4096;")},
    {"suffix-l", body("long long x = `1UL << n; o = x;")},
    {"suffix-l", body("o = 5LL + `n * 1000000L;")},
    {"suffix-l", body("o = 5LL + `n * 1000000L / 3;")},
    {"suffix-l", body("long long x = `n * 3000000000; o = x;")},
    {"suffix-l", body("o = 5ULL & `~0UL;")},
    {"misplaced-statement", body("`break;")},
    {"misplaced-statement", body("switch (n) { default: `continue; }")},
    {"misplaced-statement", body("switch (n) { case 0: { `case 1: ; } }")},
    {"no-effect", body("`o == a;")},
    {"no-effect", body("`normalize(v);")},
    {"no-effect", body("for (int i = 0; i < n; `i + 1) break;")},
    {"duplicate-case", body("switch (n) { case 1: `case 2 - 1: ; }")},
    {"return-mismatch", body("`return a;")},
    {"return-mismatch", "kernel int `f() {}"},
    {"missing-return", "kernel int `f(int x) { if (x) return 1; }"},
    {"missing-return", "kernel int `f(out int x<>) { x = 1; }"},
};

std::vector<Case> allCases() {
  std::vector<Case> all = sourceCases;
  for (const auto* more : {&declarationCases, &expressionCases}) all.insert(all.end(), more->begin(), more->end());
  return all;
}

TEST(Diagnostics, EachCaseGivesItsOneDiagnosticAtItsMark) {
  for (Case test : allCases()) {
    const std::size_t mark = test.source.find('`');
    const auto result = harness::compile(test.source.erase(mark, 1), test.flags);
    SCOPED_TRACE(test.source + '\n' + harness::messagesOf(*result));
    const std::vector<Diagnostic>& found = result->diagnostics.all();
    EXPECT_EQ(found.size(), 1U);
    if (found.empty()) continue;
    EXPECT_EQ(info(found[0].id).name, test.name);
    EXPECT_EQ(result->sources.inFile(found[0].range).begin, mark + 1);
    EXPECT_EQ(result->files.empty(), found[0].isError);
  }
}

TEST(Diagnostics, EachHasACase) {
  std::set<std::string_view> tested;
  for (const Case& test : allCases()) tested.insert(test.name);
  for (const DiagInfo& diagnostic : diagTable) EXPECT_TRUE(tested.contains(diagnostic.name)) << diagnostic.name;
}

/// A table's row, with the message of the diagnostic's first case.
std::string rowOf(const DiagInfo& diagnostic, const std::vector<Case>& cases) {
  Case example = *std::ranges::find(cases, diagnostic.name, &Case::name);
  std::erase(example.source, '`');
  const auto result = harness::compile(example.source, example.flags);
  return fmt::format("| `{}` | `` {} `` |\n", diagnostic.name, result->diagnostics.all().at(0).message);
}

TEST(Diagnostics, AreListedInTheDocs) {
  constexpr std::pair<Severity, std::string_view> sections[] = {
      {Severity::Warning, "Warnings\n\n`-w0` turns them off, and `-x` makes them errors."},
      {Severity::Conversion, "Warnings about conversions\n\n`-w1` and `-a` turn these off too."},
      {Severity::Error, "Errors\n\nbrcc goes on to find more, up to 50, and writes nothing."},
      {Severity::Fatal, "Errors that end the compile"}};
  std::string page =
      "# Diagnostics\n\nEach message of brcc ends with its name in brackets. This page is made from the table in\n"
      "`src/core/support/diagnostics.def` by the target `update_expected`.\n";
  const std::vector<Case> cases = allCases();
  for (const auto& [severity, heading] : sections) {
    page += fmt::format("\n## {}\n\n| Name | For example |\n|---|---|\n", heading);
    for (const DiagInfo& diagnostic : diagTable) {
      if (diagnostic.severity == severity) page += rowOf(diagnostic, cases);
    }
  }
  expectContents(inSourceTree("docs/diagnostics.md"), page);
}

std::string messages(std::string_view source, std::string_view flags = "", const harness::Headers& headers = {}) {
  return harness::messagesOf(*harness::compile(source, flags, headers));
}

TEST(Diagnostics, SoundCodeIsQuiet) {
  EXPECT_EQ(
      messages(body("char c = 'a', d = c * c + 1; uchar low = n & 0xFF; o = 0.5 * a + c + d + low; v = 1.0; n = 2.0;")),
      "");
  EXPECT_EQ(messages(body("float last; for (int i = 0; i < n; ++i) { if (i > 0) o += last; last = a; }")), "");
  EXPECT_EQ(messages(group("shared int t[128]; int twice; twice = me << 1; t[twice + 1] = 1; for (int s = 1; s < 64; s "
                           "*= 2) syncGroup();")),
            "");
  EXPECT_EQ(messages("kernel void k(int v<>, out int o[], out int rows[][]) { o[instance().x] += v; "
                     "int me = instance().x; rows[me][v]++; o[me * 256 + v]++; o[v] = 1; }"),
            "");
  EXPECT_EQ(messages("#if !defined(__linux__) && !defined(_WIN32)\n#error unknown system\n#endif\n"), "");
}

TEST(Diagnostics, FoldsAndStatementsWithEffectsAreQuiet) {
  for (const char* fold :
       {"s += a", "s += a * a", "s *= a", "s = max(s, a)", "if (a.x < s.x) s = a", "s = sqrt(s * s + a * a)", "s = a",
        "s = float2(s.x * a.x, s.y * a.x + a.y)", "s = float2(min(s.x, a.x), s.y + a.y)"})
    EXPECT_EQ(messages(fmt::format("reduce void r(float2 a<>, reduce float2 s<>) {{ {}; }}", fold)), "") << fold;
  EXPECT_EQ(messages("reduce void r(uint m, uint a<>, reduce uint s<>) { s = (s + a) % m; }"), "");
  EXPECT_EQ(messages("#define TRACE(x) 0\n" + body("(void)a; TRACE(a); n && (o = 1); n ? o++ : 0; n++, o--;")), "");
}

TEST(Diagnostics, NameWhatToUseInstead) {
  EXPECT_THAT(messages(body("n = *(int*)&a;")), HasSubstr("asfloat"));
  EXPECT_THAT(messages(body("union { float f; int i; } u;")), HasSubstr("asfloat"));
  EXPECT_THAT(messages("kernel void k(int v<>, out int bins[]) { bins[v] += 1; }"), HasSubstr("use atomicAdd"));
}

TEST(Diagnostics, FlagsChooseWhatBecomesOfWarnings) {
  const std::string lossy = body("n = a;");
  EXPECT_FALSE(harness::compile(lossy, "-x")->succeeded());
  EXPECT_EQ(messages(lossy, "-a -x"), "");
  EXPECT_EQ(messages(lossy, "-w1"), "");
  EXPECT_THAT(messages(body("n /= 0;"), "-w 1"), HasSubstr("warning"));
  EXPECT_EQ(messages(body("n /= 0;"), "-w 0"), "");
}

TEST(Diagnostics, ShowTheLineTheRangeTheMacroAndTheInclude) {
  const harness::Headers headers = {
      {"lib.h", "#define HALF(x) ((x) & 2)\ntypedef float real;\nkernel real f(real r) {\n\treturn HALF(r);\n}\n"}};
  EXPECT_EQ(messages("\n#include \"lib.h\"\n", "", headers),
            "In file included from test.br:2:\n"
            "lib.h:4:9: error: '&' cannot be applied to 'real' [invalid-operand]\n"
            "    4 | \treturn HALF(r);\n"
            "      | \t       ^~~~~~~\n"
            "lib.h:1:22: note: expanded from macro 'HALF'\n"
            "    1 | #define HALF(x) ((x) & 2)\n"
            "      |                      ^\n");
}

TEST(Diagnostics, SuggestNamesAndShowCycles) {
  EXPECT_THAT(messages(body("float weight = 1; o = wieght;")), HasSubstr("did you mean 'weight'?"));
  EXPECT_THAT(messages(body("flaot4 x;")), HasSubstr("did you mean 'float4'?"));
  EXPECT_THAT(messages("kernel int f() { return g(); } kernel int g() { return f(); }"), HasSubstr("f -> g -> f"));
  EXPECT_THAT(messages("#include \"sizes.h\"\n" + body("o = TILE_WIDTH;")), HasSubstr("'sizes.h' was not found"));
  for (const std::string type : {"struct alignas(16) T { float y; };", "struct T : B {};", "enum T : char { one };"})
    EXPECT_THAT(messages(type + "\n" + body("T t;")), HasSubstr("note: kernels cannot use a type that has an"));
  EXPECT_THAT(messages("#line 70 \"made.br\"\n" + body("o = zzz;")), HasSubstr("made.br:73:5: error"));
}

TEST(Diagnostics, ReportSeveralErrorsWithNoCascade) {
  const auto result =
      harness::compile(body("float x = a\nfloat y = (x + ;\no = x + y + zzz;\nif (a < ) { o = qqq; }\nv.q = 1;") +
                       "kernel int j() { return www; }");
  std::vector<unsigned> lines;
  for (const Diagnostic* found : inSourceOrder(result->diagnostics, result->sources))
    lines.push_back(result->sources.position(found->range.begin).line);
  EXPECT_THAT(lines, testing::ElementsAre(4, 5, 6, 7, 7, 8, 10)) << harness::messagesOf(*result);
}

TEST(Diagnostics, HaveColourOnRequest) {
  const auto result = harness::compile(body("o = zzz;"));
  EXPECT_THAT(render(result->diagnostics, result->sources, {.hasColour = true}), HasSubstr("\x1B[1;31merror:"));
}

std::string repeat(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(Limits, HostileInputGetsALocatedError) {
  constexpr std::size_t deep = 200'000;
  std::string macros = "#define M0 1+\n", calls = "kernel int f0(int x) { return x; }\n",
              structs = "struct S0 { int a; };\n";
  for (int i = 1; i < 40; ++i) {
    macros += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
    calls += fmt::format("kernel int f{0}(int x) {{ return f{1}(x) + f{1}(x + 1); }}\n", i, i - 1);
    structs += fmt::format("struct S{0} {{ S{1} a, b; }};\n", i, i - 1);
  }
  const std::vector<std::string> sources = {
      "#include \"self.h\"",
      "#include \"twice.h\"",
      macros + "M39",
      calls + body("n = f39(n);"),
      structs + body("S39 s;"),
      body("o = " + repeat("a + ", deep) + "a;"),
      body("o = " + repeat("-(", deep) + "a" + repeat(")", deep) + ";"),
      body(repeat("{", deep) + repeat("}", deep)),
      body(repeat("if (a) o = 1; else ", 2000) + ";"),
      body("float t" + repeat("[1]", deep) + ";"),
      "#define F(x) x\n" + repeat("F(", deep) + repeat(")", deep),
      "#if " + repeat("(", deep) + "\n#endif",
      repeat("; ", 3'100'000),
  };
  const harness::Headers headers = {{"self.h", "#include \"self.h\""},
                                    {"twice.h", "#include \"twice.h\"\n#include \"twice.h\""}};
  driver::withDeepStack([&] {
    for (const std::string& source : sources)
      EXPECT_THAT(messages(source, "", headers), HasSubstr("[limit-exceeded]")) << source.substr(0, 200);
    EXPECT_EQ(messages(body("o = " + repeat("(", deep) + repeat("a + ", 5000) + "a" + repeat(")", deep) + ";")), "");
  });
}

}  // namespace
}  // namespace brcc
