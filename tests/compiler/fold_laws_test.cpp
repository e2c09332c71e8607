// What the compiler finds out about the bodies of reductions. A body that needs no map must not get one, since that
// costs a launch.
#include <gtest/gtest.h>

#include "harness/compiler.h"

namespace brcc {
namespace {

/// Such as "free map operator".
std::string lawsOf(std::string_view type, std::string_view body, const std::string& flags = "") {
  const auto compilation =
      harness::compile(fmt::format("typedef struct {{ float x; uint n; int v[3]; }} S;"
                                   "reduce void k({0} a<>, reduce {0} r<>, float c, int g[]) {{ {1} }}",
                                   type, body),
                       "-w0 " + flags);
  if (!compilation->succeeded()) return harness::messagesOf(*compilation);
  const signature::CompiledKernel& kernel = compilation->kernels.at(0);
  std::string laws =
      std::array{"free", "kept",
                 "sequential"}[static_cast<int>((kernel.parts.empty() ? kernel : kernel.parts.back()).signature.order)];
  for (const signature::CompiledKernel& part : kernel.parts)
    laws += part.signature.part == signature::Part::MappingFold ? " map" : " operator";
  return laws;
}

using Bodies = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void expectLaws(std::string_view laws, Bodies bodies) {
  for (const auto& [type, body] : bodies) EXPECT_EQ(lawsOf(type, body), laws) << type << ": " << body;
}

TEST(FoldLaws, AnOperatorAloneStaysAsItIs) {
  expectLaws("free", {{"float", "r += a;"},
                      {"double2", "r = a * r;"},
                      {"double", "r = min(a, r);"},
                      {"float4", "r = max(r, a);"},
                      {"float", "if (a > r || isnan(a)) r = a;"},
                      {"uchar", "r += a;"},
                      {"int", "if (a < r) r = a;"},
                      {"uint64_t", "r ^= a;"},
                      {"int64_t", "r = max(r, a);"},
                      {"S", "r.x += a.x; r.n &= a.n; for (int i = 0; i < 3; ++i) r.v[i] += a.v[i];"}});
}

TEST(FoldLaws, AMapOrAFilterIsSplitOff) {
  expectLaws("free map operator", {{"float", "r += a * a;"},
                                   {"float", "r += min(a, 100.0f);"},
                                   {"float", "r = r + a * a - a + c;"},
                                   {"float", "r = fma(a, a, r);"},
                                   {"float", "r -= a;"},
                                   {"float", "if (a > 0) r += log(a); else r += fmod(a, c);"},
                                   {"float", "if (a != c) r *= 1 + a;"},
                                   {"float", "if (isfinite(a)) r = max(r, a);"},
                                   {"float", "if (pow(a, c) < r) r = pow(a, c);"},
                                   {"float", "if (a * a > 25 && a * a < 25.001f) r *= a;"},
                                   {"float", "float p = 1; for (int i = 0; i < 500; ++i) p = p * 0.5f + a; r += p;"},
                                   {"double", "r += sin(a);"},
                                   {"float2", "r.x += a.x; r.y += a.x * a.x;"},
                                   {"int", "if (a > 0) ++r;"},
                                   {"int", "if (a * 3 != 36963) r += a;"},
                                   {"int", "r += g[a];"},
                                   {"int", "r = r || a > 3;"},
                                   {"uchar", "r |= 1 << (a & 7);"},
                                   {"int64_t", "r += a * a;"}});
  expectLaws("kept map operator", {{"S", "r.x += a.x * a.x; r.n = a.n;"}});
}

TEST(FoldLaws, StanfordsDialectSplitsOnlyWhatIsNotAssociative) {
  EXPECT_EQ(lawsOf("float", "r += a + c;"), "free map operator");
  EXPECT_EQ(lawsOf("float", "r += a + c;", "--dialect=stanford"), "kept");
  EXPECT_EQ(lawsOf("float", "r += a * c;", "--dialect=stanford"), "free map operator");
}

TEST(FoldLaws, AComparisonOfRealsIsGuarded) {
  expectLaws("free operator", {{"float", "if (a < r) r = a;"}, {"double3", "r = r > a ? r : a;"}});
  expectLaws("kept operator", {{"float2", "if (a.x > r.x || (a.x == r.x && a.y < r.y)) r = a;"},
                               {"S", "if (abs(a.x) < abs(r.x)) r = a;"}});
}

TEST(FoldLaws, OtherAssociativeBodiesStayParallel) {
  expectLaws("free", {{"float", "r = sqrt(r * r + a * a);"},
                      {"float", "r = r + a - r * a;"},
                      {"float", "r = r * a / (r + a);"},
                      {"float2", "r = float2(r.x * a.x - r.y * a.y, r.x * a.y + r.y * a.x);"},
                      {"uint", "r = (r + a) % 1000000007u;"},
                      {"uint", "r = min(r + a, 255u);"}});
  expectLaws("kept", {{"float", "if (a != 0) r = a;"},
                      {"float", "r = max(r, a) + log(1 + exp(-abs(r - a)));"},
                      {"float4", "r = r.xxzz * a.xyxy + r.yyww * a.zwzw;"},
                      {"uint", "while (a != 0) { uint rest = r % a; r = a; a = rest; }"},
                      {"float3",
                       "if (a.x == 0) return; float n = r.x + a.x, d = a.y - r.y;"
                       "r = r.x == 0 ? a : float3(n, r.y + d * a.x / n, r.z + a.z + d * d * r.x * a.x / n);"}});
}

TEST(FoldLaws, WhatIsNotAssociativeIsSequential) {
  expectLaws("sequential", {{"float", "r = (r + a) / 2;"},
                            {"float", "r = a - r;"},
                            {"float", "r = r * (r - 1) * a;"},
                            {"float", "r = r * a / (r + 2 * a);"},
                            {"float", "r = r * 0.9999f + a;"},
                            {"double", "r = r * 0.999999999 + a;"},
                            {"float", "r = r * c + a;"},
                            {"float", "if (r < 1e6f) r += a;"},
                            {"float", "r = min(r + a, 50000.0f);"},
                            {"int", "r = max(r + a, 0);"},
                            {"int", "r = (r + a) % 7;"},
                            {"uint", "r = r * 31 + a;"}});
}

}  // namespace
}  // namespace brcc
