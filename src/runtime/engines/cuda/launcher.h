// Replays the launches of a program's loop as CUDA graphs. A whole graph costs the host less than one launch does.
//
// A *run* is the launches between two other commands. Small launches are held back in *batches* once their run is long,
// or from its start if the last run that began with the same kernel was long or *brisk*. In a brisk run the program
// does little between its calls, so the device loses nothing by starting late. A batch ends with the run, or where its
// first launch comes again, so that it is a whole number of rounds of the loop. The second batch with the same kernels
// becomes a graph, and each later one updates the nodes whose arguments have changed and launches that.
//
// Nothing may reach the stream while launches are held, so the driver calls `submit` before any other command.
#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/engines/cuda/api.h"

namespace brcc::cuda {

struct Launch {
  Function function;
  std::array<unsigned, 3> grid, block;
  bool startsEarly;       ///< As `gpu::Translation` has it.
  std::string arguments;  ///< The bytes, as the kernel's parameters are laid out.

  bool operator==(const Launch&) const = default;
};

/// One thread at a time uses it, but any may ask `hasDroppedLaunches`.
class Launcher {
public:
  /// A launch of more threads than `smallLaunch` takes so long that a graph gains nothing.
  Launcher(Context context, Stream stream, std::size_t smallLaunch)
      : context_(context), stream_(stream), smallLaunch_(smallLaunch) {}

  void launch(const Launch& launch, bool mayHold);
  /// Sends the launches that are held to the stream.
  void submit();
  /// Before its module is unloaded, since another function may get its address.
  void forget(Function function);
  /// Whether launches that were accepted have been dropped since the last call, because one of them failed.
  bool hasDroppedLaunches() { return hasDropped_ && hasDropped_.exchange(false); }

private:
  using Batch = std::span<const Launch>;
  static constexpr std::size_t shortestBatch = 24, longestBatch = 256;

  struct Replay {
    explicit Replay(Batch batch) : launches(batch.begin(), batch.end()) {}
    ~Replay();
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    void instantiate();

    std::vector<Launch> launches;  ///< As the executable has them.
    std::vector<Node> nodes;
    Graph graph = nullptr;
    Executable executable = nullptr;
  };

  void notePause();
  bool endsBatch(const Launch& next) const;
  void launchNow(const Launch& launch) const;
  void replay(Batch batch);
  void send();

  Context context_;
  Stream stream_;
  std::size_t smallLaunch_;
  struct {
    Function first = nullptr;
    std::size_t length = 0;
    bool isHeld = false, isBrisk = true;
    std::chrono::steady_clock::time_point lastCall;
  } run_;
  std::unordered_set<Function> heldFirsts_;  ///< A run that begins with one of these is held from its start.
  std::array<Launch, longestBatch> held_;    ///< They keep the memory of their arguments for the next batch.
  std::size_t heldCount_ = 0;
  std::list<Replay> replays_;  ///< The latest first.
  std::atomic<bool> hasDropped_ = false;
};

}  // namespace brcc::cuda
