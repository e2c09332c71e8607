// IL and an image that a released version wrote, run through today's CAL.
#include <CAL/cal.h>
#include <CAL/calcl.h>
#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <fstream>

namespace {

using Floats = std::array<float, 4>;

std::string releasedFile(const std::string& name) {
  std::ifstream file(RELEASED_FILES + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Cal : public testing::Test {
protected:
  void SetUp() override {
    ok(calInit());
    ok(calDeviceOpen(&device_, 0));
    ok(calCtxCreate(&context_, device_));
  }
  void TearDown() override { calShutdown(); }

  static void ok(CALresult result) { ASSERT_EQ(result, CAL_RESULT_OK) << calGetErrorString(); }

  void expectSaxpy(CALimage image) {
    ok(calModuleLoad(&module_, context_, image));
    bind("cb0", {3});
    bind("i0", {1, 2, 3, 4});
    bind("i1", {10, 20, 30, 40});
    CALresource result = bind("o0", {});
    CALfunc entry{};
    CALevent event{};
    const CALdomain domain = {0, 0, 4, 1};
    ok(calModuleGetEntry(&entry, context_, module_, "main"));
    ok(calCtxRunProgram(&event, context_, entry, &domain));
    while (calCtxIsEventDone(context_, event) == CAL_RESULT_PENDING) continue;
    EXPECT_EQ(*map(result), (Floats{13, 26, 39, 52}));
  }

private:
  static Floats* map(CALresource resource) {
    void* data = nullptr;
    CALuint pitch = 0;
    ok(calResMap(&data, &pitch, resource, 0));
    return static_cast<Floats*>(data);
  }

  CALresource bind(const char* name, const Floats& values) const {
    CALresource resource{};
    CALmem memory{};
    CALname variable{};
    ok(calResAllocLocal1D(&resource, device_, values.size(), CAL_FORMAT_FLOAT_1, 0));
    *map(resource) = values;
    ok(calResUnmap(resource));
    ok(calCtxGetMem(&memory, context_, resource));
    ok(calModuleGetName(&variable, context_, module_, name));
    ok(calCtxSetMem(context_, variable, memory));
    return resource;
  }

  CALdevice device_{};
  CALcontext context_{};
  CALmodule module_{};
};

TEST_F(Cal, RunsReleasedIl) {
  CALobject object{};
  CALimage image{};
  ok(calclCompile(&object, CAL_LANGUAGE_IL, releasedFile("kernels_saxpy.il").c_str(), CAL_TARGET_770));
  ok(calclLink(&image, &object, 1));
  expectSaxpy(image);
  calclFreeImage(image);
  calclFreeObject(object);
}

TEST_F(Cal, RunsAReleasedImage) {
  const std::string bytes = releasedFile("saxpy.image");
  CALimage image{};
  ok(calImageRead(&image, bytes.data(), bytes.size()));
  expectSaxpy(image);
  calImageFree(image);
}

}  // namespace
