// Whole programs, each as Brook+ calls and as passes of a peer.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bench/programs/fused_peer.h"

namespace bench {

/// Both sides have their own copies of the data, and advance alike.
class Program {
public:
  virtual ~Program() = default;
  virtual void runBrook() = 0;
  virtual void runPeer() = 0;
  /// Demands the result.
  virtual void finishBrook() = 0;
  /// The norm of the difference of the results, relative to that of the peer's.
  virtual double difference() = 0;
};

struct NamedProgram {
  std::string name;
  std::function<std::unique_ptr<Program>()> make;
  bool isSmall = false;  ///< It times launches, and is left out of the mean.
};

std::vector<NamedProgram> programs(FusedPeer& peer);

}  // namespace bench
