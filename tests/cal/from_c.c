/* The headers are C90, and keep the values and layouts that binaries built for CAL 1.4 rely on. */
#include <CAL/cal.h>
#include <CAL/cal_ext.h>
#include <CAL/calcl.h>
#include <stddef.h>
#include <stdio.h>

static int failures;

static void expect(int holds, const char* text) {
  if (holds) return;
  printf("failed: %s\n", text);
  ++failures;
}

#define EXPECT(condition) expect(condition, #condition)

int main(void) {
  CALdeviceattribs attribs;
  CALobject object;

  EXPECT(CAL_RESULT_BAD_HANDLE == 6 && CAL_RESULT_WARNING == 10 && CAL_TARGET_770 == 5);
  EXPECT(CAL_FORMAT_FLOAT_4 == 13 && CAL_FORMAT_INT_4 == 22 && CAL_FORMAT_SIGNED_INT16_1 == 32 &&
         CAL_FORMAT_LAST == 46);
  EXPECT(CAL_EXT_RES_CREATE == 0x1006);
  EXPECT(sizeof(CALdeviceattribs) == 112 && sizeof(CALdevicestatus) == 72 && sizeof(CALfuncInfo) == 76);
  EXPECT(sizeof(CALprogramGrid) == 32);

  /* An older program's shorter struct is not overrun. */
  attribs.struct_size = offsetof(CALdeviceattribs, pitch_alignment);
  attribs.pitch_alignment = 12345;
  EXPECT(calInit() == CAL_RESULT_OK);
  EXPECT(calDeviceGetAttribs(&attribs, 0) == CAL_RESULT_OK);
  EXPECT(attribs.memExport == CAL_TRUE && attribs.pitch_alignment == 12345);
  EXPECT(calclCompile(&object, CAL_LANGUAGE_IL, "il_ps_2_0\nend\n", attribs.target) == CAL_RESULT_OK);
  EXPECT(calclFreeObject(object) == CAL_RESULT_OK);
  EXPECT(calShutdown() == CAL_RESULT_OK);
  return failures != 0;
}
