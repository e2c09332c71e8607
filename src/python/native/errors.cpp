#include "python/native/errors.h"

namespace brcc::python {
namespace {

nb::str inNumPysTerms(std::string_view message) {
  return nb::str(nb::module_::import_("brook._messages").attr("in_numpy_terms")(decode(message)));
}

}  // namespace

nb::str decode(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

void raise(nb::handle exception, std::string_view message) {
  PyErr_SetObject(exception.ptr(), decode(message).ptr());
  throw nb::python_error();
}

void raiseDeviceError(std::string_view message) { raise(nb::module_::import_("brook._errors").attr("Error"), message); }

void StreamErrors::collect(const brook::StreamData& stream) {
  const brook::BRerror code = stream.error();
  if (code == brook::BR_NO_ERROR) return;
  const std::string_view log = stream.errorLog();
  if (code_ != brook::BR_NO_ERROR && code_ != brook::BR_ERROR_WARNING) return;
  code_ = code;
  message_ = log.substr(0, log.find_last_not_of('\n') + 1);
}

void StreamErrors::report() const {
  switch (code_) {
    case brook::BR_NO_ERROR: return;
    case brook::BR_ERROR_WARNING:
      nb::module_::import_("warnings").attr("warn")(inNumPysTerms(message_), nb::handle(PyExc_RuntimeWarning));
      return;
    case brook::BR_ERROR_DOMAIN:
    case brook::BR_ERROR_INVALID_PARAMATER: raise(PyExc_ValueError, inNumPysTerms(message_).c_str());
    default: raiseDeviceError(inNumPysTerms(message_).c_str());
  }
}

}  // namespace brcc::python
