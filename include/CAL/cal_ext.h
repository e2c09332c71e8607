/* CAL's extensions. Those supported are CAL_EXT_RES_CREATE and CAL_EXT_COMPUTE_SHADER. */
#ifndef BROOK_CAL_EXT_H
#define BROOK_CAL_EXT_H

#include "cal.h"

#define CALAPIENTRYP *

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALextidEnum {
  CAL_EXT_D3D9 = 0x1001,
  CAL_EXT_RESERVED,
  CAL_EXT_D3D10,
  CAL_EXT_COUNTERS,
  CAL_EXT_DOMAIN_PARAMS,
  CAL_EXT_RES_CREATE,
  CAL_EXT_COMPUTE_SHADER,
  CAL_EXT_SAMPLER_PARAM
} CALextid;

typedef CALvoid* CALextproc;

CALAPI CALresult calExtSupported(CALextid extension);
CALAPI CALresult calExtGetVersion(CALuint* major, CALuint* minor, CALextid extension);
CALAPI CALresult calExtGetProc(CALextproc* procedure, CALextid extension, const CALchar* name);

/* CAL_EXT_RES_CREATE: "calResCreate1D" and "calResCreate2D" make a resource of the caller's memory. Its pitch is its
 * width. `size` is in bytes, or 0 if not given. */
typedef CALresult (*PFNCALRESCREATE1D)(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                       CALformat format, CALuint size, CALuint flags);
typedef CALresult (*PFNCALRESCREATE2D)(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                       CALuint height, CALformat format, CALuint size, CALuint flags);

/* CAL_EXT_COMPUTE_SHADER: the functions of these names in cal.h. */
typedef CALresult (*PFNCALCTXRUNPROGRAMGRID)(CALevent* event, CALcontext context, CALprogramGrid* grid);
typedef CALresult (*PFNCALCTXRUNPROGRAMGRIDARRAY)(CALevent* event, CALcontext context, CALprogramGridArray* grids);
typedef CALresult (*PFNCALMODULEGETFUNCINFO)(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc func);

#ifdef __cplusplus
}
#endif

#endif
