// Reference counting for the objects of Stanford's API.
#ifndef BROOK_STANFORD_HANDLE_H
#define BROOK_STANFORD_HANDLE_H

#include "../ExportDef.h"

namespace brook {
namespace stanford {

/// Is deleted with its last reference. Any thread may take or drop one.
class BROOK_API Counted {
public:
  void acquireReference();
  void releaseReference();

protected:
  Counted() : references_(0) {}
  virtual ~Counted() {}

private:
  unsigned int references_;
};

class Handle {
public:
  explicit Handle(Counted* object = 0) : object_(object) { acquire(); }
  Handle(const Handle& other) : object_(other.object_) { acquire(); }
  Handle& operator=(Handle other) {
    swap(other);
    return *this;
  }
  ~Handle() {
    if (object_) object_->releaseReference();
  }

  void swap(Handle& other) {
    Counted* const mine = object_;
    object_ = other.object_;
    other.object_ = mine;
  }
  template <class T>
  T* as() const {
    return static_cast<T*>(object_);
  }

private:
  void acquire() {
    if (object_) object_->acquireReference();
  }

  Counted* object_;
};

}  // namespace stanford
}  // namespace brook

#endif
