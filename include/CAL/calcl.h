/* The CAL compiler API, for C and C++: link with -laticalcl. It needs no calInit. */
#ifndef BROOK_CALCL_H
#define BROOK_CALCL_H
#define __CALCL_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALlanguageEnum { CAL_LANGUAGE_IL = 1 } CALlanguage;
typedef enum CALCLprogramTypeEnum { CAL_PROGRAM_TYPE_PS, CAL_PROGRAM_TYPE_CS } CALCLprogramType;
typedef void (*CALLogFunction)(const char* message);

CALAPI CALresult calclGetVersion(CALuint* major, CALuint* minor, CALuint* imp);
/** About the calling thread's last failure. After calclCompile, it has a line "line 3: reason" for each fault. */
CALAPI const CALchar* calclGetErrorString(void);

/** Validates IL text. Code for a device is made later, by calModuleLoad. */
CALAPI CALresult calclCompile(CALobject* object, CALlanguage language, const CALchar* source, CALtarget target);
/** Several objects must be one text, compiled for different targets. */
CALAPI CALresult calclLink(CALimage* image, CALobject* objects, CALuint count);
CALAPI CALresult calclFreeObject(CALobject object);
CALAPI CALresult calclFreeImage(CALimage image);

CALAPI CALresult calclImageGetSize(CALuint* size, CALimage image);
CALAPI CALresult calclImageWrite(CALvoid* buffer, CALuint size, CALimage image);

/* There is no Radeon machine code: the first returns CAL_RESULT_NOT_SUPPORTED, and the others log a line to say so. */
CALAPI CALresult calclAssembleObject(CALobject* object, CALCLprogramType type, const CALchar* source, CALtarget target);
CALAPI void calclDisassembleObject(const CALobject* object, CALLogFunction log);
CALAPI void calclDisassembleImage(CALimage image, CALLogFunction log);

#ifdef __cplusplus
}
#endif

#endif
