// One call of a kernel over brook::stream. For generated code.
#ifndef BROOK_STANFORD_CALL_H
#define BROOK_STANFORD_CALL_H

#include "../KernelDesc.h"
#include "Streams.h"

namespace brook {
namespace stanford {

/// As brook::Kernel. What is pushed must last until run() returns.
class BROOK_API Call {
public:
  explicit Call(const void* const* table);
  ~Call();

  template <class T>
  void PushConstant(const T& value) {
    pushConstant(&value, BRformatOf<T>::get());
  }
  void PushStream(const stream& input);
  void PushGatherStream(const stream& gather);
  void PushOutput(const stream& output);
  void PushScatterStream(const stream& scatter);
  /// run() replaces `output` with a stream of what the kernel pushed.
  void PushVout(stream& output, const StreamType* type);
  void PushReduceStream(const stream& result);
  template <class T>
  void PushReduce(T& result) {
    pushReduce(&result, getStreamType(&result));
  }
  /// The type that the kernel declares for the stream just pushed, which only the kernel as C++ depends on.
  void Declare(const StreamType* type);

  void run();

private:
  class State;

  Call(const Call&);
  Call& operator=(const Call&);
  void pushConstant(const void* value, BRformat format);
  void pushReduce(void* result, const StreamType* type);

  State* state_;
};

}  // namespace stanford
}  // namespace brook

#endif
