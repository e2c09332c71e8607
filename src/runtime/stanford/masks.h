// The calling thread's write mask and queries, as one call meets them.
#pragma once

#include "runtime/brook/streams/stream_impl.h"

namespace brcc::stanford {

class Coverage {
public:
  /// Whether a call has to be masked or counted.
  static bool isWanted();

  /// Throws if the mask is smaller than `output`.
  explicit Coverage(const StreamImpl& output);

  /// The two further arguments of a kernel's masked form.
  const brook::StreamData& marks() const { return marks_; }
  const brook::StreamData& survivors() const { return survivors_; }

  /// After the call, brings its survivors into the mask and the queries.
  void record() const;

private:
  brook::StreamData maskUnderOutput() const;
  brook::StreamData zeros() const;

  const StreamImpl& output_;
  brook::StreamData marks_, survivors_;
};

}  // namespace brcc::stanford
