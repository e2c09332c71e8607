#include "runtime/engines/cuda/launcher.h"

#include <algorithm>
#include <bit>

namespace brcc::cuda {
namespace {

constexpr std::size_t mostReplays = 32;
constexpr std::chrono::microseconds longestPause{20};

/// The options that pass all the arguments of a launch as one block of bytes.
class PackedNode {
public:
  explicit PackedNode(const Launch& launch)
      : bytes_(launch.arguments.size()),
        options_{key(1), const_cast<char*>(launch.arguments.data()), key(2), &bytes_, key(0)},
        node_{launch.function, launch.grid, launch.block, 0, nullptr, options_.data()} {}
  PackedNode(const PackedNode&) = delete;
  PackedNode& operator=(const PackedNode&) = delete;

  const KernelNode* operator->() const { return &node_; }
  const KernelNode* get() const { return &node_; }

private:
  static void* key(std::uintptr_t number) { return std::bit_cast<void*>(number); }

  std::size_t bytes_;
  std::array<void*, 5> options_;
  KernelNode node_;
};

std::size_t productOf(const std::array<unsigned, 3>& sizes) { return std::size_t{sizes[0]} * sizes[1] * sizes[2]; }

}  // namespace

void Launcher::launch(const Launch& launch, bool mayHold) {
  const bool isUrgent = !mayHold || productOf(launch.grid) * productOf(launch.block) > smallLaunch_;
  if (isUrgent) submit();
  notePause();
  if (run_.length++ == 0) {
    run_.first = launch.function;
    run_.isHeld = heldFirsts_.contains(launch.function);
  }
  if (isUrgent || (!run_.isHeld && run_.length <= shortestBatch)) {
    const InContext current(context_);
    launchNow(launch);
    run_.lastCall = std::chrono::steady_clock::now();
  } else {
    if (endsBatch(launch)) send();
    held_[heldCount_] = launch;
    ++heldCount_;
  }
}

void Launcher::submit() {
  if (run_.length == 0) return;
  notePause();
  const auto ended = std::exchange(run_, {});
  send();
  if (ended.isBrisk || ended.length > shortestBatch) {
    heldFirsts_.insert(ended.first);
  } else {
    heldFirsts_.erase(ended.first);
  }
}

void Launcher::notePause() {
  if (run_.length > shortestBatch) return;
  const auto before = std::exchange(run_.lastCall, std::chrono::steady_clock::now());
  run_.isBrisk &= run_.length == 0 || run_.lastCall - before < longestPause;
}

/// A loop whose constants change never repeats a launch exactly.
bool Launcher::endsBatch(const Launch& next) const {
  if (heldCount_ < shortestBatch) return false;
  const bool hasSameKernel = next.function == held_[0].function;
  return next == held_[0] || (hasSameKernel && heldCount_ >= longestBatch / 2) || heldCount_ == longestBatch;
}

void Launcher::forget(Function function) {
  const InContext current(context_);
  replays_.remove_if(
      [&](const Replay& replay) { return std::ranges::count(replay.launches, function, &Launch::function) != 0; });
  submit();
  heldFirsts_.erase(function);
}

void Launcher::launchNow(const Launch& launch) const {
  static constexpr LaunchConfig::EarlyStart earlyStart;
  const PackedNode node(launch);
  const LaunchConfig config{launch.grid, launch.block, 0, stream_, &earlyStart, 1};
  check(launch.startsEarly ? api().launchWith(&config, launch.function, nullptr, node->extra)
                           : api().launch(node->function, node->grid[0], node->grid[1], node->grid[2], node->block[0],
                                          node->block[1], node->block[2], 0, stream_, nullptr, node->extra),
        "launch the kernel");
}

void Launcher::send() try {
  if (heldCount_ == 0) return;
  const Batch batch(held_.data(), std::exchange(heldCount_, 0));
  const InContext current(context_);
  const auto known = std::ranges::find_if(replays_, [&](const Replay& replay) {
    return std::ranges::equal(replay.launches, batch, {}, &Launch::function, &Launch::function);
  });
  if (known != replays_.end()) {
    replays_.splice(replays_.begin(), replays_, known);
    replay(batch);
  } else {
    for (const Launch& launch : batch) launchNow(launch);
    if (batch.size() > 1) replays_.emplace_front(batch);
    if (replays_.size() > mostReplays) replays_.pop_back();
  }
} catch (...) {
  hasDropped_ = true;
  throw;
}

void Launcher::replay(Batch batch) try {
  Replay& replay = replays_.front();
  if (replay.executable == nullptr) {
    std::ranges::copy(batch, replay.launches.begin());
    replay.instantiate();
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (batch[i] == replay.launches[i]) continue;
    check(api().updateKernelNode(replay.executable, replay.nodes[i], PackedNode(batch[i]).get()), "update a graph");
    replay.launches[i] = batch[i];
  }
  check(api().launchGraph(replay.executable, stream_), "launch a graph");
} catch (...) {
  replays_.pop_front();
  throw;
}

void Launcher::Replay::instantiate() {
  constexpr std::string_view action = "make a graph";
  graph = get(action, api().createGraph, 0);
  for (const Launch& launch : launches) {
    static constexpr EarlyEdge earlyEdge;
    const Node* before = nodes.empty() ? nullptr : &nodes.back();
    const bool waitsForEnd = before != nullptr && !launch.startsEarly;
    const Node node = get(action, api().addKernelNode, graph, before, waitsForEnd ? 1 : 0, PackedNode(launch).get());
    if (before != nullptr && !waitsForEnd) check(api().addEdges(graph, before, &node, &earlyEdge, 1), action);
    nodes.push_back(node);
  }
  executable = get(action, api().instantiate, graph, 0);
}

/// The driver frees an executable that is running once it has finished.
Launcher::Replay::~Replay() {
  if (executable != nullptr) api().destroyExecutable(executable);
  if (graph != nullptr) api().destroyGraph(graph);
}

}  // namespace brcc::cuda
