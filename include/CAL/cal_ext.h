/* CAL's extensions. docs/cal.md lists those that are supported. */
#ifndef BROOK_CAL_EXT_H
#define BROOK_CAL_EXT_H
#define __CAL_EXT_H__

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
  CAL_EXT_SAMPLER_PARAM,
  CAL_EXT_LAST = 0x7FFFFFFF /**< So that the type holds 0x8009, which has "calCtxWaitForEvents". */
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

/* Also in CAL_EXT_COMPUTE_SHADER: "calReadAtomicCounter" and "calWriteAtomicCounter", for the counters that
 * append_buf_alloc and append_buf_consume step. */
#define CAL_MAX_ATOMIC_COUNTER 11
typedef CALresult (*PFNCALREADATOMICCOUNTER)(CALdevice device, CALuint index, CALuint* value);
typedef CALresult (*PFNCALWRITEATOMICCOUNTER)(CALdevice device, CALuint index, CALuint value);

/* CAL_EXT_DOMAIN_PARAMS and CAL_EXT_SAMPLER_PARAM are not supported. These let a program compile that asks first. */
typedef struct CALvec4fRec {
  CALfloat x, y, z, w;
} CALvec4f;
typedef struct CALparamRec {
  CALvec4f ul, ll, lr;
} CALparam;
typedef struct CALdomainparamRec {
  CALparam param0, param1, param2, param3, param4, param5, param6, param7;
} CALdomainparam;
typedef CALresult (*PFNCALCTXRUNPROGRAMPARAMS)(CALevent* event, CALcontext context, CALfunc func,
                                               const CALdomain* domain, const CALdomainparam* params);

typedef enum calSamplerParameterEnum {
  CAL_SAMPLER_PARAM_FETCH4,
  CAL_SAMPLER_PARAM_DEFAULT = 0,
  CAL_SAMPLER_PARAM_MIN_FILTER,
  CAL_SAMPLER_PARAM_MAG_FILTER,
  CAL_SAMPLER_PARAM_WRAP_S,
  CAL_SAMPLER_PARAM_WRAP_T,
  CAL_SAMPLER_PARAM_WRAP_R,
  CAL_SAMPLER_PARAM_BORDER_COLOR,
  CAL_SAMPLER_PARAM_LAST
} CALsamplerParameter;
typedef enum calSamplerParamMinFilter {
  CAL_SAMPLER_MIN_LINEAR,
  CAL_SAMPLER_MIN_NEAREST,
  CAL_SAMPLER_MIN_NEAREST_MIPMAP_NEAREST,
  CAL_SAMPLER_MIN_NEAREST_MIPMAP_LINEAR,
  CAL_SAMPLER_MIN_LINEAR_MIPMAP_NEAREST,
  CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR,
  CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE = 7,
  CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE_MIPMAP_NEAREST
} CALsamplerParamMinFilter;
typedef enum calSamplerParamMagFilter {
  CAL_SAMPLER_MAG_NEAREST,
  CAL_SAMPLER_MAG_LINEAR,
  CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE = 4
} CALsamplerParamMagFilter;
typedef enum calSamplerParamWrapMode {
  CAL_SAMPLER_WRAP_REPEAT,
  CAL_SAMPLER_WRAP_MIRRORED_REPEAT,
  CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_EDGE_EXT,
  CAL_SAMPLER_WRAP_CLAMP,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_EXT,
  CAL_SAMPLER_WRAP_CLAMP_TO_BORDER,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT
} CALsamplerParamWrapMode;
typedef CALresult (*PFNCALSETSAMPLERPARAMS)(CALcontext context, CALname name, CALsamplerParameter parameter,
                                            CALvoid* values);
typedef CALresult (*PFNCALGETSAMPLERPARAMS)(CALcontext context, CALname name, CALsamplerParameter parameter,
                                            CALvoid* values);

#ifdef __cplusplus
}
#endif

#endif
