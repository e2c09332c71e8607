// What Stream::error() returns.
#ifndef BROOK_ERRORCODES_H
#define BROOK_ERRORCODES_H

namespace brook {

enum BRerror {
  BR_NO_ERROR,
  BR_ERROR_DECLARATION,
  BR_ERROR_READ,
  BR_ERROR_WRITE,
  BR_ERROR_KERNEL,
  BR_ERROR_DOMAIN,
  BR_ERROR_ASSIGN,
  BR_ERROR_INVALID_PARAMATER,  // Spelt as in Brook+ 1.4.
  BR_ERROR_NOT_SUPPORTED,
  BR_ERROR_WARNING
};

}  // namespace brook

#endif
