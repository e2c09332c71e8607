#include <CAL/cal.h>
#include <CAL/cal_ext_counter.h>
#include <CAL/calcl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include "harness/environment.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

#define EXPECT_OK(call) EXPECT_EQ(call, CAL_RESULT_OK) << calGetErrorString() << ", " << calclGetErrorString()

const std::string copyHead =
    "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\ndcl_output_generic o0\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)\n"
    "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n";
const std::string copyShader = copyHead + "mov o0, r0\nend\n";

class Cal : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(calInit(), CAL_RESULT_OK) << calGetErrorString();
    EXPECT_OK(calDeviceOpen(&device_, 0));
    EXPECT_OK(calCtxCreate(&context_, device_));
  }

  void TearDown() override { EXPECT_OK(calShutdown()); }

  static CALimage compile(const std::string& text) {
    CALobject object = nullptr;
    CALimage image = nullptr;
    EXPECT_OK(calclCompile(&object, CAL_LANGUAGE_IL, text.c_str(), CAL_TARGET_770));
    EXPECT_OK(calclLink(&image, &object, 1));
    EXPECT_OK(calclFreeObject(object));
    return image;
  }

  void load(CALimage image) {
    EXPECT_OK(calModuleLoad(&module_, context_, image));
    EXPECT_OK(calImageFree(image));
    EXPECT_OK(calModuleGetEntry(&entry_, context_, module_, "main"));
  }

  /// `values` are whole elements of type T, row by row.
  template <class T>
  CALresource allocate(CALformat format, CALuint width, const std::vector<T>& values) {
    CALresource resource = 0;
    const CALuint height = values.size() / width;
    EXPECT_OK(calResAllocLocal2D(&resource, device_, width, height, format, 0));
    void* data = nullptr;
    CALuint pitch = 0;
    EXPECT_OK(calResMap(&data, &pitch, resource, 0));
    for (CALuint y = 0; y < height; ++y) std::copy_n(&values[y * width], width, static_cast<T*>(data) + y * pitch);
    EXPECT_OK(calResUnmap(resource));
    return resource;
  }

  template <class T>
  static std::vector<T> contents(CALresource resource, CALuint width, CALuint height = 1) {
    void* data = nullptr;
    CALuint pitch = 0;
    EXPECT_OK(calResMap(&data, &pitch, resource, 0));
    std::vector<T> values;
    for (CALuint y = 0; y < height; ++y) std::copy_n(static_cast<T*>(data) + y * pitch, width, back_inserter(values));
    EXPECT_OK(calResUnmap(resource));
    return values;
  }

  CALmem memOf(CALresource resource) const {
    CALmem mem = 0;
    EXPECT_OK(calCtxGetMem(&mem, context_, resource));
    return mem;
  }

  CALresource bind(const char* variable, CALresource resource) {
    CALname name = 0;
    EXPECT_OK(calModuleGetName(&name, context_, module_, variable));
    EXPECT_OK(calCtxSetMem(context_, name, lastMem_ = memOf(resource)));
    return resource;
  }

  CALresult run(CALdomain domain) {
    CALevent event = 0;
    CALresult result = calCtxRunProgram(&event, context_, entry_, &domain);
    if (result != CAL_RESULT_OK) return result;
    while ((result = calCtxIsEventDone(context_, event)) == CAL_RESULT_PENDING) continue;
    return result;
  }

  template <class Function>
  static Function extension(unsigned id, const char* name) {
    CALextproc procedure = nullptr;
    EXPECT_OK(calExtGetProc(&procedure, static_cast<CALextid>(id), name));
    return reinterpret_cast<Function>(procedure);
  }

  CALdevice device_ = 0;
  CALcontext context_ = 0;
  CALmodule module_ = 0;
  CALfunc entry_ = 0;
  CALmem lastMem_ = 0;
};

TEST_F(Cal, RunsAPixelShaderOnItsDomain) {
  load(compile(copyHead + "dcl_cb cb0[2]\nmad o0, r0, cb0[0].x, cb0[1].y\nend"));
  bind("i0", allocate<float>(CAL_FORMAT_FLOAT_1, 3, {1, 2, 3, 4, 5, 6}));
  bind("cb0", allocate<float>(CAL_FORMAT_FLOAT_1, 8, {10, 0, 0, 0, 0, 0.5F, 0, 0}));
  const CALresource output = bind("o0", allocate(CAL_FORMAT_FLOAT_1, 3, std::vector<float>(6, -1)));
  EXPECT_OK(run({1, 0, 2, 2}));
  EXPECT_THAT(contents<float>(output, 3, 2), ElementsAre(-1, 20.5F, 30.5F, -1, 50.5F, 60.5F));
}

TEST_F(Cal, RunsHandWrittenControlFlow) {
  load(compile(copyHead + R"(dcl_literal l0, 1, 3, 100, 0.5
    dcl_indexed_temp_array x0[4]
    ieq r1.x, r0, l0.y
    discard_logicalnz r1.x
    mov x0[0].0, l0
    mov x0[1].0, l0
    mov x0[2].x, l0.z
    switch r0.x
      case 1
        call 4
      default
        iadd r2.x, r2, x0[r0.x]
    endswitch
    mov o0, r2.x
    endmain
    func 4
      iadd r2.x, r2, l0.y_neg(x)
    ret
    endfunc
    end)"));
  bind("i0", allocate<int>(CAL_FORMAT_INT_1, 4, {0, 1, 2, 3}));
  const CALresource output = bind("o0", allocate(CAL_FORMAT_INT_1, 4, std::vector(4, 7)));
  EXPECT_OK(run({0, 0, 4, 1}));
  EXPECT_THAT(contents<int>(output, 4), ElementsAre(0, -3, 100, 7));
}

TEST_F(Cal, ObjectIndexHasNoGaps) {
  load(compile("il_ps_2_0\ndcl_input vObjIndex0\nmov g[vObjIndex0.x].x, vObjIndex0.x\nend"));
  const CALuint count = 301 * 3;
  const CALresource global = bind("g[]", allocate(CAL_FORMAT_INT_1, 4 * count, std::vector(4 * count, -1)));
  EXPECT_OK(run({5, 2, 301, 3}));
  const std::vector<int> words = contents<int>(global, 4 * count);
  for (int i = 0; i < std::ssize(words); ++i) ASSERT_EQ(words[i], i % 4 == 0 ? i / 4 : -1);
}

TEST_F(Cal, TakesWhatPublishedShadersRelyOn) {
  load(compile(R"(il_ps_2_0
    dcl_resource_id(0)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    dcl_resource_id(1)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
    dcl_literal l0, 0.5, 1, 0, 0
    sample_resource(0)_sampler(0) r0._y__, l0.x
    load_resource(0) r0.___w, l0.y
    sample_resource(1)_sampler(0) r0.__z_, l0.x
    fence_mem_read_only
    ior r0.x, r0.y_abs, l0.z
    mov o0, r0
    end)"));
  bind("i0", allocate<float>(CAL_FORMAT_FLOAT_1, 2, {-3, 5}));
  bind("i1", allocate<std::uint8_t>(CAL_FORMAT_UNORM_INT8_1, 1, {51}));
  using Float4 = std::array<float, 4>;
  const CALresource output = bind("o0", allocate(CAL_FORMAT_FLOAT_4, 1, std::vector<Float4>(1)));
  EXPECT_OK(run({0, 0, 1, 1}));
  EXPECT_THAT(contents<Float4>(output, 1)[0], ElementsAre(3, -3, 0.2F, 5));
}

TEST_F(Cal, AGlobalBufferMayBeLongerThanAnyTexture) {
  constexpr CALuint bytes = 8192 * 8192 + 64;
  CALresource heap = 0;
  EXPECT_OK(calResAllocLocal1D(&heap, device_, bytes, CAL_FORMAT_UNSIGNED_INT8_1, CAL_RESALLOC_GLOBAL_BUFFER));
  load(compile("il_ps_2_0\ndcl_literal l0, 7, 0, 0, 0\nmov g[" + std::to_string(bytes / 16 - 1) + "].x, l0\nend"));
  bind("g[]", heap);
  EXPECT_OK(run({0, 0, 1, 1}));
  void* data = nullptr;
  CALuint pitch = 0;
  EXPECT_OK(calResMap(&data, &pitch, heap, 0));
  EXPECT_EQ(static_cast<char*>(data)[bytes - 16], 7);
}

TEST_F(Cal, RunsAGrid) {
  load(compile("il_cs_2_0\ndcl_num_thread_per_group 2\nmov g[vaTid0.x].x, vTGroupid0\nmov g[vaTid0.x].y, vTid0\nend"));
  const CALresource global = bind("g[]", allocate(CAL_FORMAT_INT_1, 16, std::vector(16, 9)));
  CALevent event = 0;
  CALprogramGrid grid = {entry_, {2, 1, 1}, {2, 1, 1}, 0};
  EXPECT_OK(calCtxRunProgramGrid(&event, context_, &grid));
  EXPECT_THAT(contents<int>(global, 16), ElementsAre(0, 0, 9, 9, 0, 1, 9, 9, 1, 0, 9, 9, 1, 1, 9, 9));
  grid.gridBlock.width = 3;
  EXPECT_EQ(calCtxRunProgramGrid(&event, context_, &grid), CAL_RESULT_INVALID_PARAMETER);
  CALfuncInfo info{};
  EXPECT_OK(calModuleGetFuncInfo(&info, context_, module_, entry_));
  EXPECT_EQ(info.numThreadPerGroup, 2);
}

TEST_F(Cal, ClipsTheDomainAndReadsAnOutput) {
  load(compile(copyHead + "add o0, o0, r0\nadd o0, o0, r0\nend"));
  bind("i0", allocate<float>(CAL_FORMAT_FLOAT_1, 2, {1, 2}));
  const CALresource output = bind("o0", allocate<float>(CAL_FORMAT_FLOAT_1, 2, {9, 9}));
  EXPECT_OK(run({1, 0, 64, 64}));
  EXPECT_OK(run({5, 5, 1, 1}));
  EXPECT_THAT(contents<float>(output, 2), ElementsAre(9, 4));
}

TEST_F(Cal, GridBlockShapesAVariableGroup) {
  load(compile(R"(il_cs_2_0
    dcl_max_thread_per_group 8
    dcl_arena_uav_id(8)
    dcl_struct_uav_id(11) 4
    dcl_literal l0, 10, 0, 0, 0
    imad r0, vAbsTid.y, l0.x, vAbsTid.x
    uav_struct_store_id(11) mem.x, vAbsTidFlat.x0, r0
    end)"));
  const CALresource output = bind("uav11", allocate(CAL_FORMAT_UINT_1, 8, std::vector<int>(8)));
  const auto runGrid = [&](CALdomain3D block, CALdomain3D size) {
    CALprogramGrid grid{entry_, block, size, 0};
    CALevent event = 0;
    const CALresult result = calCtxRunProgramGrid(&event, context_, &grid);
    EXPECT_OK(extension<CALresult (*)(CALcontext, CALevent*, CALuint, CALuint)>(0x8009, "calCtxWaitForEvents")(
        context_, &event, 1, 0));
    if (result == CAL_RESULT_OK) {
      EXPECT_OK(calCtxIsEventDone(context_, event));
    }
    return result;
  };
  EXPECT_OK(runGrid({2, 2, 1}, {2, 1, 1}));
  EXPECT_THAT(contents<int>(output, 8), ElementsAre(0, 1, 10, 11, 2, 3, 12, 13));
  EXPECT_OK(runGrid({4, 1, 1}, {1, 2, 1}));
  EXPECT_THAT(contents<int>(output, 8), ElementsAre(0, 1, 2, 3, 10, 11, 12, 13));
  EXPECT_EQ(runGrid({3, 3, 1}, {1, 1, 1}), CAL_RESULT_INVALID_PARAMETER);
}

TEST_F(Cal, AppendBuffersStepTheDevicesCounters) {
  load(compile("il_ps_2_0\ndcl_output o0\nappend_buf_alloc_id(2) o0.x\nappend_buf_consume_id(3) r0.x\nend"));
  const CALresource output = bind("o0", allocate(CAL_FORMAT_UINT_1, 3, std::vector<int>(3)));
  EXPECT_OK(extension<PFNCALWRITEATOMICCOUNTER>(CAL_EXT_COMPUTE_SHADER, "calWriteAtomicCounter")(device_, 2, 10));
  EXPECT_OK(run({0, 0, 3, 1}));
  EXPECT_THAT(contents<int>(output, 3), testing::UnorderedElementsAre(10, 11, 12));
  const auto read = extension<PFNCALREADATOMICCOUNTER>(CAL_EXT_COMPUTE_SHADER, "calReadAtomicCounter");
  CALuint value = 0;
  EXPECT_OK(read(device_, 3, &value));
  EXPECT_EQ(value, 0U - 3);
  EXPECT_EQ(read(device_, CAL_MAX_ATOMIC_COUNTER, &value), CAL_RESULT_INVALID_PARAMETER);
}

TEST_F(Cal, CountsIdleTime) {
  load(compile(copyShader));
  bind("i0", allocate<float>(CAL_FORMAT_FLOAT_1, 1, {1}));
  bind("o0", allocate<float>(CAL_FORMAT_FLOAT_1, 1, {0}));
  CALcounter counter = 0;
  CALfloat idle = -1;
  const auto get = extension<PFNCALCTXGETCOUNTER>(CAL_EXT_COUNTERS, "calCtxGetCounter");
  EXPECT_OK(
      extension<PFNCALCTXCREATECOUNTER>(CAL_EXT_COUNTERS, "calCtxCreateCounter")(&counter, context_, CAL_COUNTER_IDLE));
  EXPECT_EQ(get(&idle, context_, counter), CAL_RESULT_ERROR);
  for (const bool works : {false, true}) {
    EXPECT_OK(extension<PFNCALCTXBEGINCOUNTER>(CAL_EXT_COUNTERS, "calCtxBeginCounter")(context_, counter));
    if (works) {
      EXPECT_OK(run({0, 0, 1, 1}));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_OK(extension<PFNCALCTXENDCOUNTER>(CAL_EXT_COUNTERS, "calCtxEndCounter")(context_, counter));
    EXPECT_OK(get(&idle, context_, counter));
    EXPECT_GT(idle, 0);
    EXPECT_EQ(idle < 1, works);
  }
  EXPECT_OK(extension<PFNCALCTXDESTROYCOUNTER>(CAL_EXT_COUNTERS, "calCtxDestroyCounter")(context_, counter));
  EXPECT_EQ(get(&idle, context_, counter), CAL_RESULT_BAD_HANDLE);
}

TEST_F(Cal, ReportsTheTargetThatIsAskedFor) {
  const auto attributesUnder = [](const char* target) {
    calShutdown();
    brcc::test::setVariable("BRT_CAL_TARGET", target);
    CALdeviceattribs attributes{.struct_size = sizeof attributes};
    if (calInit() == CAL_RESULT_OK) calDeviceGetAttribs(&attributes, 0);
    return attributes;
  };
  const auto allocateWide = [] {
    CALdevice opened = 0;
    CALresource resource = 0;
    EXPECT_OK(calDeviceOpen(&opened, 0));
    return calResAllocLocal2D(&resource, opened, 16384, 2, CAL_FORMAT_FLOAT_1, 0);
  };
  EXPECT_EQ(attributesUnder("Cypress").target, CAL_TARGET_CYPRESS);
  EXPECT_OK(allocateWide());
  attributesUnder("fermi");
  EXPECT_THAT(calGetErrorString(), HasSubstr("must be 770 or cypress"));
  const CALdeviceattribs attributes = attributesUnder("");
  EXPECT_EQ(attributes.target, CAL_TARGET_770);
  EXPECT_EQ(attributes.numberOfUAVs, 1);
  EXPECT_LE(attributes.numberOfSIMD, 10);
  EXPECT_EQ(allocateWide(), CAL_RESULT_ERROR);
}

TEST_F(Cal, TakesSavedBytesAsAnImage) {
  const CALimage image = compile(copyShader);
  CALuint size = 0;
  EXPECT_OK(calclImageGetSize(&size, image));
  std::vector<char> bytes(size);
  EXPECT_OK(calclImageWrite(bytes.data(), size, image));
  EXPECT_OK(calclFreeImage(image));
  EXPECT_OK(calModuleLoad(&module_, context_, reinterpret_cast<CALimage>(bytes.data())));
  bytes[0] = '?';
  EXPECT_EQ(calModuleLoad(&module_, context_, reinterpret_cast<CALimage>(bytes.data())), CAL_RESULT_BAD_HANDLE);
}

TEST_F(Cal, ConvertsNarrowFormats) {
  load(compile(copyShader));
  bind("i0", allocate<std::uint8_t>(CAL_FORMAT_UBYTE_1, 3, {0, 51, 255}));
  CALresource output = bind("o0", allocate(CAL_FORMAT_FLOAT_1, 3, std::vector<float>(3)));
  EXPECT_OK(run({0, 0, 3, 1}));
  EXPECT_THAT(contents<float>(output, 3), ElementsAre(0, 0.2F, 1));

  bind("i0", allocate<float>(CAL_FORMAT_FLOAT_1, 3, {-2, 0.25F, 2}));
  output = bind("o0", allocate(CAL_FORMAT_SHORT_1, 3, std::vector<short>(3)));
  EXPECT_OK(run({0, 0, 3, 1}));
  EXPECT_THAT(contents<short>(output, 3), ElementsAre(-32767, 8192, 32767));

  bind("i0", allocate<std::int8_t>(CAL_FORMAT_SIGNED_INT8_1, 3, {-128, -1, 127}));
  output = bind("o0", allocate(CAL_FORMAT_INT_1, 3, std::vector<int>(3)));
  EXPECT_OK(run({0, 0, 3, 1}));
  EXPECT_THAT(contents<int>(output, 3), ElementsAre(-128, -1, 127));
}

TEST_F(Cal, CopiesToTheCallersMemory) {
  CALextproc create = nullptr;
  EXPECT_OK(calExtGetProc(&create, CAL_EXT_RES_CREATE, "calResCreate2D"));
  std::vector<int> mine(6);
  CALresource target = 0;
  EXPECT_OK(reinterpret_cast<PFNCALRESCREATE2D>(create)(&target, device_, mine.data(), 3, 2, CAL_FORMAT_INT_1, 24, 0));
  CALevent event = 0;
  EXPECT_OK(
      calMemCopy(&event, context_, memOf(allocate<int>(CAL_FORMAT_INT_1, 3, {1, 2, 3, 4, 5, 6})), memOf(target), 0));
  while (calCtxIsEventDone(context_, event) == CAL_RESULT_PENDING) continue;
  EXPECT_THAT(mine, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(calMemCopy(&event, context_, memOf(allocate(CAL_FORMAT_INT_1, 7, std::vector<int>(7))), memOf(target), 0),
            CAL_RESULT_ERROR);
}

TEST_F(Cal, SavesAndLoadsAnImage) {
  CALimage image = compile(copyShader);
  CALuint size = 0;
  EXPECT_OK(calclImageGetSize(&size, image));
  std::vector<char> saved(size);
  EXPECT_EQ(calclImageWrite(saved.data(), size - 1, image), CAL_RESULT_ERROR);
  EXPECT_OK(calclImageWrite(saved.data(), size, image));
  EXPECT_OK(calclFreeImage(image));
  EXPECT_EQ(calModuleLoad(&module_, context_, image), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calImageRead(&image, saved.data(), size / 2), CAL_RESULT_ERROR);
  EXPECT_EQ(calImageRead(&image, "\177ELF", 4), CAL_RESULT_NOT_SUPPORTED);
  EXPECT_OK(calImageRead(&image, saved.data(), size));
  load(image);
}

TEST_F(Cal, ExplainsBadSource) {
  CALobject object = nullptr;
  EXPECT_EQ(calclCompile(&object, CAL_LANGUAGE_IL, "il_ps_2_0\nmov o0, l0\nend", CAL_TARGET_770), CAL_RESULT_ERROR);
  EXPECT_STREQ(calclGetErrorString(), "line 2: l0 is not declared");
  EXPECT_EQ(calclCompile(&object, CAL_LANGUAGE_IL, nullptr, CAL_TARGET_770), CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(calclAssembleObject(&object, CAL_PROGRAM_TYPE_PS, "", CAL_TARGET_770), CAL_RESULT_NOT_SUPPORTED);
}

TEST_F(Cal, RefusesABadLaunch) {
  load(compile(copyShader));
  const CALresource output = bind("o0", allocate<int>(CAL_FORMAT_INT_1, 2, {7, 7}));
  EXPECT_EQ(run({0, 0, 2, 1}), CAL_RESULT_ERROR);
  EXPECT_STREQ(calGetErrorString(), "no memory is bound to i0");
  const CALresource input = bind("i0", allocate<int>(CAL_FORMAT_INT_1, 2, {1, 2}));
  EXPECT_EQ(run({~0U, 0, 2, 1}), CAL_RESULT_ERROR);
  EXPECT_EQ(calResFree(input), CAL_RESULT_BUSY);
  EXPECT_OK(calCtxReleaseMem(context_, lastMem_));
  EXPECT_OK(calResFree(input));
  EXPECT_EQ(run({0, 0, 2, 1}), CAL_RESULT_ERROR);
  EXPECT_OK(calModuleUnload(context_, module_));
  EXPECT_EQ(run({0, 0, 2, 1}), CAL_RESULT_BAD_HANDLE);
  EXPECT_THAT(contents<int>(output, 2), ElementsAre(7, 7));
}

TEST_F(Cal, RefusesBadHandlesAndSizes) {
  CALresource resource = 1;
  CALname name = 0;
  void* data = nullptr;
  CALuint pitch = 0;
  EXPECT_EQ(calInit(), CAL_RESULT_ALREADY);
  EXPECT_EQ(calResAllocLocal1D(&resource, context_, 4, CAL_FORMAT_INT_1, 0), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(resource, 0);
  EXPECT_EQ(calResAllocLocal1D(nullptr, device_, 4, CAL_FORMAT_INT_1, 0), CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(calResAllocLocal2D(&resource, device_, 8193, 1, CAL_FORMAT_INT_1, 0), CAL_RESULT_ERROR);
  EXPECT_EQ(calResAllocLocal1D(&resource, device_, 4, CAL_FORMAT_FLOAT16_1, 0), CAL_RESULT_NOT_SUPPORTED);
  EXPECT_EQ(calCtxIsEventDone(context_, 1), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calExtSupported(CAL_EXT_D3D9), CAL_RESULT_NOT_SUPPORTED);
  load(compile(copyShader));
  EXPECT_EQ(calModuleGetName(&name, context_, module_, "g[]"), CAL_RESULT_ERROR);

  EXPECT_OK(calResAllocLocal1D(&resource, device_, 65, CAL_FORMAT_INT_1, 0));
  EXPECT_EQ(calResUnmap(resource), CAL_RESULT_ERROR);
  EXPECT_OK(calResMap(&data, &pitch, resource, 0));
  EXPECT_EQ(pitch, 128);
  EXPECT_EQ(calResMap(&data, &pitch, resource, 0), CAL_RESULT_ERROR);
  EXPECT_OK(calShutdown());
  EXPECT_EQ(calResFree(resource), CAL_RESULT_NOT_INITIALIZED);
  EXPECT_OK(calInit());
  EXPECT_EQ(calResFree(resource), CAL_RESULT_BAD_HANDLE);
}

}  // namespace
