// The functions of CAL_EXT_RES_CREATE, which only calExtGetProc hands out.
#pragma once

#include "CAL/cal.h"

namespace brcc::cal {

CALresult createResource1D(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width, CALformat format,
                           CALuint size, CALuint flags);
CALresult createResource2D(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width, CALuint height,
                           CALformat format, CALuint size, CALuint flags);

}  // namespace brcc::cal
