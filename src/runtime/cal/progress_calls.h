// The functions of CAL's extensions that wait for work, or count it.
#pragma once

#include "CAL/cal_ext_counter.h"

namespace brcc::cal {

CALresult waitForEvents(CALcontext context, CALevent* events, CALuint count, CALuint flags);

CALresult createCounter(CALcounter* counter, CALcontext context, CALcountertype type);
CALresult destroyCounter(CALcontext context, CALcounter counter);
CALresult beginCounter(CALcontext context, CALcounter counter);
CALresult endCounter(CALcontext context, CALcounter counter);
CALresult getCounter(CALfloat* result, CALcontext context, CALcounter counter);

CALresult readAtomicCounter(CALdevice device, CALuint index, CALuint* value);
CALresult writeAtomicCounter(CALdevice device, CALuint index, CALuint value);

}  // namespace brcc::cal
