#include "CAL/calcl.h"

#include <cstring>

#include "core/il/reader.h"
#include "runtime/cal/result.h"
#include "runtime/cal/texts.h"

using namespace brcc::cal;

namespace {

thread_local LastError lastError;

constexpr const char* noMachineCode = "Radeon machine code is not supported";

/// It ends in a NUL, for those who cast it to an image.
std::string savedForm(CALimage image) { return std::string(imageSignature) + textOf(image) + '\0'; }

void refuseDisassembly(CALLogFunction log) {
  lastError.guard([] { throw Failure(CAL_RESULT_NOT_SUPPORTED, "{}", noMachineCode); });
  if (log != nullptr) log(fmt::format("; {}\n", noMachineCode).c_str());
}

}  // namespace

CALresult calclGetVersion(CALuint* major, CALuint* minor, CALuint* imp) {
  return lastError.guard([&] { getVersion(major, minor, imp); });
}

const CALchar* calclGetErrorString() { return lastError.text(); }

CALresult calclCompile(CALobject* object, CALlanguage language, const CALchar* source, CALtarget) {
  return lastError.guard([&] {
    CALobject& result = cleared(object);
    if (language != CAL_LANGUAGE_IL) throw Failure(CAL_RESULT_NOT_SUPPORTED, "the only language is CAL_LANGUAGE_IL");
    brcc::il::Diagnostics diagnostics;
    if (!brcc::il::read(&required(source), diagnostics)) throw Failure(CAL_RESULT_ERROR, "{}", diagnostics.errorText());
    result = addObject(source);
  });
}

CALresult calclLink(CALimage* image, CALobject* objects, CALuint count) {
  return lastError.guard([&] {
    CALimage& result = cleared(image);
    if (count == 0) throw Failure(CAL_RESULT_INVALID_PARAMETER, "there are no objects to link");
    std::string text = textOf(required(objects));
    for (CALuint i = 1; i < count; ++i)
      if (textOf(objects[i]) != text) throw Failure(CAL_RESULT_NOT_SUPPORTED, "an image holds only one shader");
    result = addImage(std::move(text));
  });
}

CALresult calclFreeObject(CALobject object) {
  return lastError.guard([&] { brcc::cal::remove(object); });
}

CALresult calclFreeImage(CALimage image) {
  return lastError.guard([&] { brcc::cal::remove(image); });
}

CALresult calclImageGetSize(CALuint* size, CALimage image) {
  return lastError.guard([&] {
    CALuint& result = cleared(size);
    result = savedForm(image).size();
  });
}

CALresult calclImageWrite(CALvoid* buffer, CALuint size, CALimage image) {
  return lastError.guard([&] {
    const std::string saved = savedForm(image);
    if (size < saved.size()) throw Failure(CAL_RESULT_ERROR, "the image needs {} bytes, not {}", saved.size(), size);
    std::strncpy(&required(static_cast<char*>(buffer)), saved.c_str(), size);
  });
}

CALresult calclAssembleObject(CALobject* object, CALCLprogramType, const CALchar*, CALtarget) {
  return lastError.guard([&] {
    cleared(object);
    throw Failure(CAL_RESULT_NOT_SUPPORTED, "{}", noMachineCode);
  });
}

void calclDisassembleObject(const CALobject*, CALLogFunction log) { refuseDisassembly(log); }

void calclDisassembleImage(CALimage, CALLogFunction log) { refuseDisassembly(log); }
