/* Runs the IL of saxpy.br through CAL, with no stub and no libbrook. As the IL's opening comments say, cb0[0].x is a,
 * i0 is x, i1 is y and o0 is the result. */
#include <CAL/cal.h>
#include <CAL/calcl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100 };

static CALdevice device;
static CALcontext context;
static CALmodule module;

static void check(CALresult result, const CALchar* (*reason)(void)) {
  if (result == CAL_RESULT_OK) return;
  fprintf(stderr, "%s\n", reason());
  exit(1);
}

static void loadModule(const char* path) {
  static char text[1 << 16];
  CALobject object;
  CALimage image;
  FILE* file = fopen(path, "rb");
  if (file == NULL || fread(text, 1, sizeof text - 1, file) == 0) {
    perror(path);
    exit(1);
  }
  fclose(file);
  check(calclCompile(&object, CAL_LANGUAGE_IL, text, CAL_TARGET_770), calclGetErrorString);
  check(calclLink(&image, &object, 1), calclGetErrorString);
  check(calModuleLoad(&module, context, image), calGetErrorString);
  calclFreeImage(image);
  calclFreeObject(object);
}

/* Binds `name` to new memory that holds first, first + step, and so on. */
static CALresource bindFloats(const char* name, CALuint count, float first, float step) {
  CALresource resource;
  CALmem mem;
  CALname variable;
  CALuint pitch, i;
  void* data;
  check(calResAllocLocal1D(&resource, device, count, CAL_FORMAT_FLOAT_1, 0), calGetErrorString);
  check(calResMap(&data, &pitch, resource, 0), calGetErrorString);
  for (i = 0; i < count; ++i) ((float*)data)[i] = first + step * (float)i;
  check(calResUnmap(resource), calGetErrorString);
  check(calCtxGetMem(&mem, context, resource), calGetErrorString);
  check(calModuleGetName(&variable, context, module, name), calGetErrorString);
  check(calCtxSetMem(context, variable, mem), calGetErrorString);
  return resource;
}

int main(int argc, char** argv) {
  const CALdomain domain = {0, 0, COUNT, 1};
  CALresource result;
  CALfunc entry;
  CALevent event;
  CALuint pitch, i, wrong = 0;
  void* data;
  if (argc != 2) {
    fprintf(stderr, "usage: %s cal_saxpy.il\n", argv[0]);
    return 1;
  }

  check(calInit(), calGetErrorString);
  check(calDeviceOpen(&device, 0), calGetErrorString);
  check(calCtxCreate(&context, device), calGetErrorString);
  loadModule(argv[1]);
  bindFloats("cb0", 4, 3, 0);
  bindFloats("i0", COUNT, 0, 1);
  bindFloats("i1", COUNT, 1000, -1);
  result = bindFloats("o0", COUNT, 0, 0);

  check(calModuleGetEntry(&entry, context, module, "main"), calGetErrorString);
  check(calCtxRunProgram(&event, context, entry, &domain), calGetErrorString);
  while (calCtxIsEventDone(context, event) == CAL_RESULT_PENDING) continue;

  check(calResMap(&data, &pitch, result, 0), calGetErrorString);
  for (i = 0; i < COUNT; ++i) wrong += ((float*)data)[i] != (float)(3 * i + 1000 - i);
  printf("%u of %d results are wrong.\n", wrong, COUNT);
  calShutdown();
  return wrong != 0;
}
