#include "core/il/composites.h"

#include "core/il/program.h"

namespace brcc::il {
namespace {

using enum Data;
using enum Composite::Flag;

static_assert(counterUav == 255, "the counters name it");

// clang-format off
constexpr Composite composites[] = {
    // Integers
    {"isub", Int, 2, 0, "iadd out0, in0, in1_neg"},
    {"icarry", Int, 2, Evergreen, R"(
        iadd r0, in0, in1
        ult r0, r0, in0
        inegate out0, r0)"},
    {"iborrow", Int, 2, Evergreen, R"(
        ult r0, in0, in1
        inegate out0, r0)"},
    {"umul24", Int, 2, Evergreen, R"(
        dcl_literal l0, 0xFFFFFF, 0, 0, 0
        and r0, in0, l0.x
        and r1, in1, l0.x
        umul out0, r0, r1)"},
    {"umul24_high", Int, 2, Evergreen, R"(
        dcl_literal l0, 0xFFFFFF, 0, 0, 0
        and r0, in0, l0.x
        and r1, in1, l0.x
        umul_high out0, r0, r1)"},
    {"umad24", Int, 3, Evergreen, R"(
        umul24 r0, in0, in1
        iadd out0, r0, in2)"},
    {"imul24", Int, 2, Evergreen, R"(
        dcl_literal l0, 8, 0, 0, 0
        ishl r0, in0, l0.x
        ishl r1, in1, l0.x
        ishr r0, r0, l0.x
        ishr r1, r1, l0.x
        imul out0, r0, r1)"},
    {"imul24_high", Int, 2, Evergreen, R"(
        dcl_literal l0, 8, 0, 0, 0
        ishl r0, in0, l0.x
        ishl r1, in1, l0.x
        ishr r0, r0, l0.x
        ishr r1, r1, l0.x
        imul_high out0, r0, r1)"},
    {"imad24", Int, 3, Evergreen, R"(
        imul24 r0, in0, in1
        iadd out0, r0, in2)"},

    // Bits. A field has its width in a and its offset in b, and ends with the word at the latest.
    {"ubit_extract", Int, 3, Evergreen, R"(
        dcl_literal l0, 31, 32, 0, 0
        and r0, in0, l0.x
        and r1, in1, l0.x
        iadd r2, r0, r1
        umin r2, r2, l0.y
        inegate r2, r2
        ishl r3, in2, r2
        iadd r2, r2, r1
        ushr r3, r3, r2
        cmov_logical out0, r0, r3, l0.z)"},
    {"ibit_extract", Int, 3, Evergreen, R"(
        dcl_literal l0, 31, 32, 0, 0
        and r0, in0, l0.x
        and r1, in1, l0.x
        iadd r2, r0, r1
        umin r2, r2, l0.y
        inegate r2, r2
        ishl r3, in2, r2
        iadd r2, r2, r1
        ishr r3, r3, r2
        cmov_logical out0, r0, r3, l0.z)"},
    {"bfm", Int, 2, Evergreen, R"(
        dcl_literal l0, 1, -1, 0, 0
        ishl r0, l0.x, in0
        iadd r0, r0, l0.y
        ishl out0, r0, in1)"},
    {"bfi", Int, 3, Evergreen, R"(
        ixor r0, in1, in2
        and r0, r0, in0
        ixor out0, r0, in2)"},
    {"ubit_insert", Int, 4, Evergreen, R"(
        bfm r0, in0, in1
        ishl r1, in2, in1
        bfi out0, r0, r1, in3)"},
    {"ubit_reverse", Int, 1, Evergreen, R"(
        dcl_literal l0, 0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF
        dcl_literal l1, 1, 2, 4, 8
        dcl_literal l2, 16, 0, 0, 0
        bitalign r0, in0, in0, l2.x
        ushr r1, r0, l1.w
        ishl r2, r0, l1.w
        bfi r0, l0.w, r1, r2
        ushr r1, r0, l1.z
        ishl r2, r0, l1.z
        bfi r0, l0.z, r1, r2
        ushr r1, r0, l1.y
        ishl r2, r0, l1.y
        bfi r0, l0.y, r1, r2
        ushr r1, r0, l1.x
        ishl r2, r0, l1.x
        bfi out0, l0.x, r1, r2)"},
    {"ffb_lo", Int, 1, Evergreen, R"(
        dcl_literal l0, -1, 0, 0, 0
        iadd r0, in0, l0.x
        inot r1, in0
        and r0, r0, r1
        icbits r0, r0
        cmov_logical out0, in0, r0, l0.x)"},
    {"ffb_shi", Int, 1, Evergreen, R"(
        dcl_literal l0, 31, 0, 0, 0
        ishr r0, in0, l0.x
        ixor r0, r0, in0
        ffb_hi out0, r0)"},
    {"ffb(lo)", Int, 1, Evergreen | Extension, "ffb_lo out0, in0"},
    {"ffb(shi)", Int, 1, Evergreen | Extension, "ffb_shi out0, in0"},

    // Multimedia. The guide repeats one result in all lanes, but programs count on one for each.
    {"bitalign", Int, 3, Evergreen, R"(
        dcl_literal l0, 1, 0, 0, 0
        ishl r0, in0, l0.x
        inot r1, in2
        ishl r0, r0, r1
        ushr r1, in1, in2
        ior out0, r0, r1)"},
    {"bytealign", Int, 3, Evergreen, R"(
        dcl_literal l0, 3, 0, 0, 0
        ishl r0, in2, l0.x
        bitalign out0, in0, in1, r0)"},
    {"unpack0", Int, 1, Evergreen, R"(
        dcl_literal l0, 8, 0, 0, 0
        ubit_extract r0, l0.x, l0.y, in0
        utof out0, r0)"},
    {"unpack1", Int, 1, Evergreen, R"(
        dcl_literal l0, 8, 8, 0, 0
        ubit_extract r0, l0.x, l0.y, in0
        utof out0, r0)"},
    {"unpack2", Int, 1, Evergreen, R"(
        dcl_literal l0, 8, 16, 0, 0
        ubit_extract r0, l0.x, l0.y, in0
        utof out0, r0)"},
    {"unpack3", Int, 1, Evergreen, R"(
        dcl_literal l0, 8, 24, 0, 0
        ubit_extract r0, l0.x, l0.y, in0
        utof out0, r0)"},
    {"f_2_u4", Float, 1, Evergreen, R"(
        dcl_literal l0, 255, 255, 255, 255
        dcl_literal l1, 1, 0x100, 0x10000, 0x1000000
        ftou r0, in0
        and r0, r0, l0
        umul r0, r0, l1
        ior r0, r0, r0.zwxy
        ior out0, r0.x, r0.y)"},
    {"u4lerp", Int, 3, Evergreen, R"(
        dcl_literal l0, 0x7F7F7F7F, 0x01010101, 1, 0
        ixor r0, in0, in1
        and r1, r0, in2
        and r1, r1, l0.y
        ushr r0, r0, l0.z
        and r0, r0, l0.x
        and r2, in0, in1
        iadd r0, r0, r1
        iadd out0, r0, r2)"},
    {"sad", Int, 3, Evergreen, R"(
        unpack0 r0, in0
        unpack0 r1, in1
        sub r2, r0, r1
        unpack1 r0, in0
        unpack1 r1, in1
        sub r3, r0, r1
        unpack2 r0, in0
        unpack2 r1, in1
        sub r4, r0, r1
        unpack3 r0, in0
        unpack3 r1, in1
        sub r5, r0, r1
        add r2, r2_abs, r3_abs
        add r4, r4_abs, r5_abs
        add r2, r2, r4
        ftou r2, r2
        iadd out0, r2, in2)"},
    {"sadhi", Int, 3, Evergreen, R"(
        dcl_literal l0, 0, 0x10000, 0, 0
        sad r0, in0, in1, l0.x
        umad out0, r0, l0.y, in2)"},
    {"sad_hi", Int, 3, Evergreen | Extension, "sadhi out0, in0, in1, in2"},
    {"sad4", Int, 3, Evergreen, R"(
        sad r0, in0, in1, in2.x000
        iadd r0, r0, r0.zwxy
        iadd out0, r0.x, r0.y)"},

    // Half floats. `f2f16` rounds towards 0, as Direct3D has it.
    {"f2f16", Float, 1, Evergreen, R"(
        dcl_literal l0, 0xC8000000, 13, 0x7BFF, 16777216.0
        dcl_literal l1, 0x38800000, 0x7F800000, 0x7C00, 0x7E00
        dcl_literal l2, 16, 0x8000, 0, 0
        mov r0, in0_abs
        iadd r1, r0, l0.x
        ushr r1, r1, l0.y
        umin r1, r1, l0.z
        mul_ieee r2, r0, l0.w
        ftou r2, r2
        ult r3, r0, l1.x
        cmov_logical r1, r3, r2, r1
        ieq r3, r0, l1.y
        cmov_logical r1, r3, l1.z, r1
        ult r3, l1.y, r0
        cmov_logical r1, r3, l1.w, r1
        ushr r2, in0, l2.x
        bfi out0, l2.y, r2, r1)"},
    {"f162f", Int, 1, Evergreen, R"(
        dcl_literal l0, 0x7FFF, 13, 0x38000000, 0x33800000
        dcl_literal l1, 0x400, 0x7C00, 16, 0x80000000
        and r0, in0, l0.x
        ishl r1, r0, l0.y
        iadd r1, r1, l0.z
        iadd r2, r1, l0.z
        uge r3, r0, l1.y
        cmov_logical r1, r3, r2, r1
        utof r2, r0
        mul_ieee r2, r2, l0.w
        ult r3, r0, l1.x
        cmov_logical r1, r3, r2, r1
        ishl r2, in0, l1.z
        bfi out0, l1.w, r2, r1)"},

    // Integers of 64 bits, in xy and in zw with the low word first. A comparison fills both words, and a count is b.x.
    {"i64add", Bits, 2, Evergreen, R"(
        icarry r0, in0, in1
        iadd r1, in0, in1
        iadd out0, r1, r0.0x0z)"},
    {"i64sub", Bits, 2, Evergreen, R"(
        iborrow r0, in0, in1
        iadd r1, in0, in1_neg
        iadd out0, r1, r0_neg.0x0z)"},
    {"i64negate", Bits, 1, Evergreen, "i64sub out0, in0.0000, in0"},
    {"i64eq", Bits, 2, Evergreen, R"(
        ieq r0, in0, in1
        and out0, r0, r0.yxwz)"},
    {"i64ne", Bits, 2, Evergreen, R"(
        i64eq r0, in0, in1
        inot out0, r0)"},
    {"i64lt", Bits, 2, Evergreen, R"(
        ieq r0, in0, in1
        ult r1, in0, in1
        ilt r2, in0, in1
        cmov_logical out0, r0.yyww, r1.xxzz, r2.yyww)"},
    {"i64ge", Bits, 2, Evergreen, R"(
        i64lt r0, in0, in1
        inot out0, r0)"},
    {"i64min", Bits, 2, Evergreen, R"(
        i64lt r0, in0, in1
        cmov_logical out0, r0, in0, in1)"},
    {"i64max", Bits, 2, Evergreen, R"(
        i64lt r0, in0, in1
        cmov_logical out0, r0, in1, in0)"},
    {"u64lt", Bits, 2, Evergreen, R"(
        ieq r0, in0, in1
        ult r1, in0, in1
        ult r2, in0, in1
        cmov_logical out0, r0.yyww, r1.xxzz, r2.yyww)"},
    {"u64ge", Bits, 2, Evergreen, R"(
        u64lt r0, in0, in1
        inot out0, r0)"},
    {"u64min", Bits, 2, Evergreen, R"(
        u64lt r0, in0, in1
        cmov_logical out0, r0, in0, in1)"},
    {"u64max", Bits, 2, Evergreen, R"(
        u64lt r0, in0, in1
        cmov_logical out0, r0, in1, in0)"},
    {"i64shl", Bits, 2, Evergreen, R"(
        dcl_literal l0, 1, 32, 0, 0
        ishl r0, in0, in1.x
        ushr r1, in0, l0.x
        inot r2, in1.x
        ushr r1, r1, r2
        ior r1, r0, r1.0x0z
        and r2, in1.x, l0.y
        cmov_logical out0, r2, r0.0x0z, r1)"},
    {"u64shr", Bits, 2, Evergreen, R"(
        dcl_literal l0, 32, 0, 0, 0
        bitalign r0, in0.y0w0, in0, in1.x
        and r1, in1.x, l0.x
        cmov_logical out0, r1, r0.y0w0, r0)"},
    {"i64shr", Bits, 2, Evergreen, R"(
        dcl_literal l0, 31, 0, 0, 0
        ishr r0, in0.yyww, l0.x
        ixor r1, in0, r0
        u64shr r1, r1, in1
        ixor out0, r1, r0)"},

    // Floats
    {"ifnz", Float, 1, GivesNothing, "ifc_relop(ne) in0, in0.0000"},
    {"dxsincos", Float, 3, 0, "sincos out0, in0", 0x3},
    {"dst", Float, 2, 0, "mul out0, in0.1yz1, in1.1y1w"},
    {"expp", Float, 1, 0, R"(
        flr r0, in0
        exp out0.x, r0
        sub out0.y, in0.w, r0.w
        exp out0.__z1, in0)"},
    {"logp", Float, 1, 0, R"(
        log% out0.__z1, in0
        flr out0.x, out0.z
        exp r0, out0.x
        div_zeroop(infinity) out0.y, in0.w, r0)"},
    {"lit", Float, 1, 0, R"(
        dcl_literal l0, 0.0, -128.0, 128.0, 0.0
        clamp r0, in0.w, l0.y, l0.z
        pow r0, in0.y, r0
        lt r1, l0.x, in0
        and r0, r0, r1.y
        mov r0.y, in0.x
        and out0.1yz1, r0, r1.x)"},
    {"nrm_nrm4", Float, 1, 0, R"(
        dp4_ieee r0, in0, in0
        rsq% r0, r0
        mul_ieee out0, in0, r0)"},
    {"nrm_nrm3", Float, 1, 0, R"(
        dp3_ieee r0, in0, in0
        rsq% r0, r0
        mul_ieee out0, in0, r0)"},
    {"nrm", Float, 1, 0, "nrm_nrm3% out0, in0"},
    {"faceforward", Float, 3, 0, R"(
        dp4_ieee r0, in0, in1
        mul_ieee out0, in2, r0_sign)"},
    {"reflect", Float, 2, 0, R"(
        dp4_ieee_x2 r0, in0, in1
        mul_ieee r0, r0, in1
        sub out0, in0, r0)"},
    {"reflect_normalize", Float, 2, 0, R"(
        dp4_ieee_x2 r0, in0, in1
        dp4_ieee r1, in1, in1
        mul_ieee r0, r0, in1
        mul_ieee r1, r1, in0
        sub out0, r1, r0)"},

    // Matrices, with a row in each register
    {"transpose", Float, 1, GivesMatrix, R"(
        mov out0.x, in0.x
        mov out0.y, in1.x
        mov out0.z, in2.x
        mov out0.w, in3.x
        mov out1.x, in0.y
        mov out1.y, in1.y
        mov out1.z, in2.y
        mov out1.w, in3.y
        mov out2.x, in0.z
        mov out2.y, in1.z
        mov out2.z, in2.z
        mov out2.w, in3.z
        mov out3.x, in0.w
        mov out3.y, in1.w
        mov out3.z, in2.w
        mov out3.w, in3.w)", 0xF, 4},
    {"det", Float, 1, 0, R"(
        crs r0, in2.yzwx, in3.yzwx
        dp3_ieee r1.x, in1.yzwx, r0
        crs r0, in2.xzwx, in3.xzwx
        dp3_ieee r1.y, in1.xzwx, r0
        crs r0, in2.xywx, in3.xywx
        dp3_ieee r1.z, in1.xywx, r0
        crs r0, in2.xyzx, in3.xyzx
        dp3_ieee r1.w, in1.xyzx, r0
        dp4_ieee out0, in0, r1_neg(yw))", 0xF, 4},
    {"mmul_matrix(4x4)", Float, 2, 0, R"(
        dp4 out0.x, in0, in1
        dp4 out0.y, in0, in2
        dp4 out0.z, in0, in3
        dp4 out0.w, in0, in4)", 0xF, 4},
    {"mmul_matrix(4x3)", Float, 2, 0, R"(
        dp4 out0.x, in0, in1
        dp4 out0.y, in0, in2
        dp4 out0.z, in0, in3)", 0x7, 3},
    {"mmul_matrix(3x4)", Float, 2, 0, R"(
        dp3 out0.x, in0, in1
        dp3 out0.y, in0, in2
        dp3 out0.z, in0, in3
        dp3 out0.w, in0, in4)", 0xF, 4},
    {"mmul_matrix(3x3)", Float, 2, 0, R"(
        dp3 out0.x, in0, in1
        dp3 out0.y, in0, in2
        dp3 out0.z, in0, in3)", 0x7, 3},
    {"mmul_matrix(3x2)", Float, 2, 0, R"(
        dp3 out0.x, in0, in1
        dp3 out0.y, in0, in2)", 0x3, 2},

    // Resources have one level of detail, and no filter.
    {"sample_b", Float, 2, 0, "sample% out0, in0"},
    {"sample_l", Float, 2, 0, "sample% out0, in0"},
    {"sample_g", Float, 3, 0, "sample% out0, in0"},
    {"fetch4", Float, 1, 0, R"(
        sample%_aoffimmi(-0.5, 0.5, 0) r0, in0
        sample%_aoffimmi(0.5, 0.5, 0) r1, in0
        sample%_aoffimmi(0.5, -0.5, 0) r2, in0
        sample%_aoffimmi(-0.5, -0.5, 0) r3, in0
        mov out0.x, r0.x
        mov out0.y, r1.x
        mov out0.z, r2.x
        mov out0.w, r3.x)"},

    // Counters
    {"append_buf_alloc", Int, 0, Evergreen, R"(
        dcl_raw_uav_id(255)
        dcl_literal l0, #, 4, 1, 0
        umul r0, l0.x, l0.y
        uav_read_add_id(255) out0, r0, l0.z)"},
    {"append_buf_consume", Int, 0, Evergreen, R"(
        dcl_raw_uav_id(255)
        dcl_literal l0, #, 4, 1, 0
        umul r0, l0.x, l0.y
        uav_read_sub_id(255) out0, r0, l0.z)"},
};
// clang-format on

}  // namespace

std::span<const Composite> allComposites() { return composites; }

const Composite* findComposite(const Scanner& scanner) {
  const Composite* longest = nullptr;
  for (const Composite& composite : composites) {
    const bool isLonger = longest == nullptr || composite.spelling.size() > longest->spelling.size();
    if (isLonger && scanner.startsWithWord(composite.spelling)) longest = &composite;
  }
  return longest;
}

}  // namespace brcc::il
