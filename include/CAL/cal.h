/* The CAL runtime API, for C and C++: link with -laticalrt. docs/cal.md describes what differs from a Radeon.
 * A call that fails zeroes the handle it would have returned, and calGetErrorString() gives the reason. */
#ifndef BROOK_CAL_H
#define BROOK_CAL_H
/* The guards of AMD's headers, which programs test. */
#define __CAL_H__

#ifndef CALAPI
#if !defined(_WIN32)
#define CALAPI extern __attribute__((visibility("default")))
#elif defined(aticalrt_EXPORTS) || defined(aticalcl_EXPORTS)
#define CALAPI extern __declspec(dllexport)
#else
#define CALAPI extern
#endif
#endif
#define CALAPIENTRY

#ifdef __cplusplus
extern "C" {
#endif

typedef void CALvoid;
typedef char CALchar;
typedef signed char CALbyte;
typedef unsigned char CALubyte;
typedef short CALshort;
typedef unsigned short CALushort;
typedef int CALint;
typedef unsigned int CALuint;
typedef long CALlong;
typedef unsigned long CALulong;
typedef float CALfloat;
typedef double CALdouble;
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif
typedef long long CALint64;
typedef unsigned long long CALuint64;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

/* Handles. None is ever 0 or used twice. */
typedef CALuint CALdevice, CALcontext, CALresource, CALmem, CALmodule, CALfunc, CALname, CALevent;
typedef struct CALobjectRec* CALobject;
typedef struct CALimageRec* CALimage;

#define CAL_EVENT_INVALID 0

typedef enum CALbooleanEnum { CAL_FALSE, CAL_TRUE } CALboolean;

typedef enum CALresultEnum {
  CAL_RESULT_OK,
  CAL_RESULT_ERROR,
  CAL_RESULT_INVALID_PARAMETER,
  CAL_RESULT_NOT_SUPPORTED,
  CAL_RESULT_ALREADY,
  CAL_RESULT_NOT_INITIALIZED,
  CAL_RESULT_BAD_HANDLE,
  CAL_RESULT_BAD_NAME_TYPE,
  CAL_RESULT_PENDING,
  CAL_RESULT_BUSY,
  CAL_RESULT_WARNING
} CALresult;

/** A shader sees 8- and 16-bit NORM channels as floats, other narrow ones as integers, and the rest as they are. */
typedef enum CALformatEnum {
  CAL_FORMAT_UNORM_INT8_1,
  CAL_FORMAT_UNORM_INT8_2,
  CAL_FORMAT_UNORM_INT8_4,
  CAL_FORMAT_UNORM_INT16_1,
  CAL_FORMAT_UNORM_INT16_2,
  CAL_FORMAT_UNORM_INT16_4,
  CAL_FORMAT_UNORM_INT32_4,
  CAL_FORMAT_SNORM_INT8_4,
  CAL_FORMAT_SNORM_INT16_1,
  CAL_FORMAT_SNORM_INT16_2,
  CAL_FORMAT_SNORM_INT16_4,
  CAL_FORMAT_FLOAT32_1,
  CAL_FORMAT_FLOAT32_2,
  CAL_FORMAT_FLOAT32_4,
  CAL_FORMAT_FLOAT64_1,
  CAL_FORMAT_FLOAT64_2,
  CAL_FORMAT_UNORM_INT32_1,
  CAL_FORMAT_UNORM_INT32_2,
  CAL_FORMAT_SNORM_INT8_1,
  CAL_FORMAT_SNORM_INT8_2,
  CAL_FORMAT_SNORM_INT32_1,
  CAL_FORMAT_SNORM_INT32_2,
  CAL_FORMAT_SNORM_INT32_4,
  CAL_FORMAT_UNSIGNED_INT8_1,
  CAL_FORMAT_UNSIGNED_INT8_2,
  CAL_FORMAT_UNSIGNED_INT8_4,
  CAL_FORMAT_SIGNED_INT8_1,
  CAL_FORMAT_SIGNED_INT8_2,
  CAL_FORMAT_SIGNED_INT8_4,
  CAL_FORMAT_UNSIGNED_INT16_1,
  CAL_FORMAT_UNSIGNED_INT16_2,
  CAL_FORMAT_UNSIGNED_INT16_4,
  CAL_FORMAT_SIGNED_INT16_1,
  CAL_FORMAT_SIGNED_INT16_2,
  CAL_FORMAT_SIGNED_INT16_4,
  CAL_FORMAT_UNSIGNED_INT32_1,
  CAL_FORMAT_UNSIGNED_INT32_2,
  CAL_FORMAT_UNSIGNED_INT32_4,
  CAL_FORMAT_SIGNED_INT32_1,
  CAL_FORMAT_SIGNED_INT32_2,
  CAL_FORMAT_SIGNED_INT32_4,
  CAL_FORMAT_UNORM_SHORT_565,
  CAL_FORMAT_UNORM_SHORT_555,
  CAL_FORMAT_UNORM_INT10_3,
  CAL_FORMAT_FLOAT16_1,
  CAL_FORMAT_FLOAT16_2,
  CAL_FORMAT_FLOAT16_4,
  CAL_FORMAT_UBYTE_1 = CAL_FORMAT_UNORM_INT8_1,
  CAL_FORMAT_UBYTE_2 = CAL_FORMAT_UNORM_INT8_2,
  CAL_FORMAT_UBYTE_4 = CAL_FORMAT_UNORM_INT8_4,
  CAL_FORMAT_BYTE_1 = CAL_FORMAT_SNORM_INT8_1,
  CAL_FORMAT_BYTE_2 = CAL_FORMAT_SNORM_INT8_2,
  CAL_FORMAT_BYTE_4 = CAL_FORMAT_SNORM_INT8_4,
  CAL_FORMAT_USHORT_1 = CAL_FORMAT_UNORM_INT16_1,
  CAL_FORMAT_USHORT_2 = CAL_FORMAT_UNORM_INT16_2,
  CAL_FORMAT_USHORT_4 = CAL_FORMAT_UNORM_INT16_4,
  CAL_FORMAT_SHORT_1 = CAL_FORMAT_SNORM_INT16_1,
  CAL_FORMAT_SHORT_2 = CAL_FORMAT_SNORM_INT16_2,
  CAL_FORMAT_SHORT_4 = CAL_FORMAT_SNORM_INT16_4,
  CAL_FORMAT_UINT_1 = CAL_FORMAT_UNORM_INT32_1,
  CAL_FORMAT_UINT_2 = CAL_FORMAT_UNORM_INT32_2,
  CAL_FORMAT_UINT_4 = CAL_FORMAT_UNORM_INT32_4,
  CAL_FORMAT_INT_1 = CAL_FORMAT_SNORM_INT32_1,
  CAL_FORMAT_INT_2 = CAL_FORMAT_SNORM_INT32_2,
  CAL_FORMAT_INT_4 = CAL_FORMAT_SNORM_INT32_4,
  CAL_FORMAT_FLOAT_1 = CAL_FORMAT_FLOAT32_1,
  CAL_FORMAT_FLOAT_2 = CAL_FORMAT_FLOAT32_2,
  CAL_FORMAT_FLOAT_4 = CAL_FORMAT_FLOAT32_4,
  CAL_FORMAT_DOUBLE_1 = CAL_FORMAT_FLOAT64_1,
  CAL_FORMAT_DOUBLE_2 = CAL_FORMAT_FLOAT64_2,
  CAL_FORMAT_32BIT_TYPELESS = CAL_FORMAT_UNSIGNED_INT32_1,
  CAL_FORMAT_LAST = CAL_FORMAT_FLOAT16_4
} CALformat;

typedef enum CALdimensionEnum {
  CAL_DIM_BUFFER,
  CAL_DIM_1D,
  CAL_DIM_2D,
  CAL_DIM_3D,
  CAL_DIM_CUBEMAP,
  CAL_DIM_FIRST = CAL_DIM_BUFFER,
  CAL_DIM_LAST = CAL_DIM_CUBEMAP
} CALdimension;

/** Every device reports the target that BRT_CAL_TARGET names, and runs what was compiled for any. */
typedef enum CALtargetEnum {
  CAL_TARGET_600,
  CAL_TARGET_610,
  CAL_TARGET_630,
  CAL_TARGET_670,
  CAL_TARGET_7XX,
  CAL_TARGET_770,
  CAL_TARGET_710,
  CAL_TARGET_730,
  CAL_TARGET_CYPRESS,
  CAL_TARGET_JUNIPER,
  CAL_TARGET_REDWOOD,
  CAL_TARGET_CEDAR,
  CAL_TARGET_RESERVED0,
  CAL_TARGET_RESERVED1,
  CAL_TARGET_WRESTLER,
  CAL_TARGET_CAYMAN,
  CAL_TARGET_RESERVED2,
  CAL_TARGET_BARTS
} CALtarget;

typedef enum CALresallocflagsEnum { CAL_RESALLOC_GLOBAL_BUFFER = 1, CAL_RESALLOC_CACHEABLE = 2 } CALresallocflags;

typedef struct CALdomainRec {
  CALuint x, y, width, height;
} CALdomain;

typedef struct CALdomain3DRec {
  CALuint width, height, depth;
} CALdomain3D;

typedef struct CALprogramGridRec {
  CALfunc func;
  CALdomain3D gridBlock; /**< Threads in a group, as many as the shader declares, or up to its maximum. */
  CALdomain3D gridSize;  /**< Groups. */
  CALuint flags;
} CALprogramGrid;

typedef struct CALprogramGridArrayRec {
  CALprogramGrid* gridArray;
  CALuint num, flags;
} CALprogramGridArray;

typedef struct CALdeviceinfoRec {
  CALtarget target;
  CALuint maxResource1DWidth, maxResource2DWidth, maxResource2DHeight;
} CALdeviceinfo;

/** Set struct_size before asking. Memory is in MiB; what only a Radeon has is 0. */
typedef struct CALdeviceattribsRec {
  CALuint struct_size;
  CALtarget target;
  CALuint localRAM, uncachedRemoteRAM, cachedRemoteRAM, engineClock, memoryClock, wavefrontSize, numberOfSIMD;
  CALboolean doublePrecision, localDataShare, globalDataShare, globalGPR, computeShader, memExport;
  CALuint pitch_alignment, surface_alignment, numberOfUAVs;
  CALboolean bUAVMemExport, b3dProgramGrid;
  CALuint numberOfShaderEngines, targetRevision, totalVisibleHeap, totalInvisibleHeap, totalDirectHeap,
      totalCoherentHeap, totalRemoteSharedHeap, totalCachedRemoteSharedHeap;
} CALdeviceattribs;

/** Likewise. */
typedef struct CALdevicestatusRec {
  CALuint struct_size, availLocalRAM, availUncachedRemoteRAM, availCachedRemoteRAM;
  CALuint availVisibleHeap, availInvisibleHeap, availDirectHeap, availCoherentHeap, availRemoteSharedHeap,
      availCachedRemoteSharedHeap;
  CALuint largestBlockVisibleHeap, largestBlockInvisibleHeap, largestBlockRemoteHeap, largestBlockCachedRemoteHeap,
      largestBlockDirectHeap, largestBlockCoherentHeap, largestBlockRemoteSharedHeap,
      largestBlockCachedRemoteSharedHeap;
} CALdevicestatus;

typedef struct CALfuncInfoRec {
  CALuint maxScratchRegsNeeded, numSharedGPRUser, numSharedGPRTotal;
  CALboolean eCsSetupMode;
  CALuint numThreadPerGroup, numThreadPerGroupX, numThreadPerGroupY, numThreadPerGroupZ, totalNumThreadGroup,
      numWavefrontPerSIMD;
  CALboolean isMaxNumWavePerSIMD, setBufferForNumGroup;
  CALuint wavefrontSize, numGPRsAvailable, numGPRsUsed, LDSSizeAvailable, LDSSizeUsed, stackSizeAvailable,
      stackSizeUsed;
} CALfuncInfo;

/* Start and end. calShutdown frees all that is left, except images. */
CALAPI CALresult calInit(void);
CALAPI CALresult calShutdown(void);
CALAPI CALresult calGetVersion(CALuint* major, CALuint* minor, CALuint* imp);
/** About the calling thread's last failure. */
CALAPI const CALchar* calGetErrorString(void);

/* Devices: those of the engine that BRT_RUNTIME names. */
CALAPI CALresult calDeviceGetCount(CALuint* count);
CALAPI CALresult calDeviceGetInfo(CALdeviceinfo* info, CALuint ordinal);
CALAPI CALresult calDeviceGetAttribs(CALdeviceattribs* attribs, CALuint ordinal);
CALAPI CALresult calDeviceGetStatus(CALdevicestatus* status, CALdevice device);
CALAPI CALresult calDeviceOpen(CALdevice* device, CALuint ordinal);
CALAPI CALresult calDeviceClose(CALdevice device);

/* Resources, which start as zeros. Rows are a pitch apart, which is the width rounded up to 64 elements. */
CALAPI CALresult calResAllocLocal1D(CALresource* resource, CALdevice device, CALuint width, CALformat format,
                                    CALuint flags);
CALAPI CALresult calResAllocLocal2D(CALresource* resource, CALdevice device, CALuint width, CALuint height,
                                    CALformat format, CALuint flags);
CALAPI CALresult calResAllocRemote1D(CALresource* resource, CALdevice* devices, CALuint deviceCount, CALuint width,
                                     CALformat format, CALuint flags);
CALAPI CALresult calResAllocRemote2D(CALresource* resource, CALdevice* devices, CALuint deviceCount, CALuint width,
                                     CALuint height, CALformat format, CALuint flags);
/** CAL_RESULT_BUSY while a context has a CALmem for the resource. */
CALAPI CALresult calResFree(CALresource resource);
/** Waits for work on the resource. `pitch` is in elements. */
CALAPI CALresult calResMap(CALvoid** pointer, CALuint* pitch, CALresource resource, CALuint flags);
CALAPI CALresult calResUnmap(CALresource resource);

/* Contexts */
CALAPI CALresult calCtxCreate(CALcontext* context, CALdevice device);
CALAPI CALresult calCtxDestroy(CALcontext context);
CALAPI CALresult calCtxGetMem(CALmem* mem, CALcontext context, CALresource resource);
CALAPI CALresult calCtxReleaseMem(CALcontext context, CALmem mem);
/** A `mem` of 0 unbinds the name. */
CALAPI CALresult calCtxSetMem(CALcontext context, CALname name, CALmem mem);

/* Images, as calclImageWrite saved them, and modules. The entry is "main"; names are "i0", "o0", "cb0", "uav0"
 * and "g[]". */
CALAPI CALresult calImageRead(CALimage* image, const CALvoid* buffer, CALuint size);
CALAPI CALresult calImageFree(CALimage image);
CALAPI CALresult calModuleLoad(CALmodule* module, CALcontext context, CALimage image);
CALAPI CALresult calModuleUnload(CALcontext context, CALmodule module);
CALAPI CALresult calModuleGetEntry(CALfunc* func, CALcontext context, CALmodule module, const CALchar* name);
CALAPI CALresult calModuleGetName(CALname* name, CALcontext context, CALmodule module, const CALchar* variable);
CALAPI CALresult calModuleGetFuncInfo(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc func);

/* Work, which a context does in order. A domain is clipped to the outputs. */
CALAPI CALresult calCtxRunProgram(CALevent* event, CALcontext context, CALfunc func, const CALdomain* domain);
CALAPI CALresult calCtxRunProgramGrid(CALevent* event, CALcontext context, CALprogramGrid* grid);
CALAPI CALresult calCtxRunProgramGridArray(CALevent* event, CALcontext context, CALprogramGridArray* grids);
/** The target must have the source's format, and be no smaller. */
CALAPI CALresult calMemCopy(CALevent* event, CALcontext context, CALmem source, CALmem target, CALuint flags);
/** CAL_RESULT_PENDING until the work has finished. */
CALAPI CALresult calCtxIsEventDone(CALcontext context, CALevent event);
CALAPI CALresult calCtxFlush(CALcontext context);

#ifdef __cplusplus
}
#endif

#endif
