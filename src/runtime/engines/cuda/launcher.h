// Replays the launches of a program's loop as CUDA graphs, which cost the host and the device about half as much.
//
// A *run* is the launches between two other commands. Those of a short run go straight to the stream, since the program
// may soon wait for them. Once a run is long, or if the last one was, small launches are held back in *batches*. A
// batch ends with the run, or where its first launch comes again, so that it is a whole number of rounds of the loop.
// The second batch with the same kernels becomes a graph, and each later one updates the nodes whose arguments have
// changed and launches that.
//
// Nothing may reach the stream while launches are held, so the driver calls `submit` before any other command.
#pragma once

#include <list>
#include <utility>
#include <vector>

#include "runtime/engines/cuda/api.h"

namespace brcc::cuda {

struct Launch {
  Function function;
  std::array<unsigned, 3> grid, block;
  std::vector<std::byte> arguments;  ///< As the kernel's parameters are laid out.

  bool operator==(const Launch&) const = default;
};

/// One thread at a time uses it, with the context current.
class Launcher {
public:
  /// A launch of more threads than `smallLaunch` takes so long that a graph gains nothing.
  Launcher(Stream stream, std::size_t smallLaunch) : stream_(stream), smallLaunch_(smallLaunch) {}

  void launch(Launch launch, bool mayHold);
  /// Sends the launches that are held to the stream.
  void submit();
  /// Before its module is unloaded, since another function may get its address.
  void forget(Function function);
  /// Whether launches that were accepted have been dropped since the last call, because one of them failed.
  bool hasDroppedLaunches() { return std::exchange(hasDropped_, false); }

private:
  struct Replay {
    explicit Replay(std::vector<Launch> batch) : launches(std::move(batch)) {}
    ~Replay();
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    void instantiate();

    std::vector<Launch> launches;  ///< As the executable has them.
    std::vector<Node> nodes;
    Graph graph = nullptr;
    Executable executable = nullptr;
  };

  bool endsBatch(const Launch& next) const;
  void launchNow(Launch& launch) const;
  void replay(std::vector<Launch>& batch);
  void send();

  Stream stream_;
  std::size_t smallLaunch_;
  std::size_t inRun_ = 0, inLastRun_ = 0;
  std::vector<Launch> held_;
  std::list<Replay> replays_;  ///< The latest first.
  bool hasDropped_ = false;
};

}  // namespace brcc::cuda
