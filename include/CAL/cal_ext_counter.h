/* CAL_EXT_COUNTERS. calExtGetProc finds "calCtxCreateCounter" and the others. */
#ifndef BROOK_CAL_EXT_COUNTER_H
#define BROOK_CAL_EXT_COUNTER_H
#define __CAL_EXT_COUNTER_H__

#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALcountertypeEnum {
  CAL_COUNTER_IDLE,                /**< The fraction of the time in which the context had no unfinished work. */
  CAL_COUNTER_INPUT_CACHE_HIT_RATE /**< Always 0: no engine can measure it. */
} CALcountertype;

typedef CALuint CALcounter;

typedef CALresult (*PFNCALCTXCREATECOUNTER)(CALcounter* counter, CALcontext context, CALcountertype type);
typedef CALresult (*PFNCALCTXDESTROYCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult (*PFNCALCTXBEGINCOUNTER)(CALcontext context, CALcounter counter);
/** Waits for the context's work. */
typedef CALresult (*PFNCALCTXENDCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult (*PFNCALCTXGETCOUNTER)(CALfloat* result, CALcontext context, CALcounter counter);

#ifdef __cplusplus
}
#endif

#endif
