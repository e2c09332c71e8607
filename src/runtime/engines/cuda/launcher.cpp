#include "runtime/engines/cuda/launcher.h"

#include <algorithm>
#include <bit>

namespace brcc::cuda {
namespace {

constexpr std::size_t shortestBatch = 24, longestBatch = 256, mostReplays = 16;

/// The options that pass all the arguments of a launch as one block of bytes.
class PackedNode {
public:
  explicit PackedNode(Launch& launch)
      : bytes_(launch.arguments.size()),
        options_{key(1), launch.arguments.data(), key(2), &bytes_, key(0)},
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

void Launcher::launch(Launch launch, bool mayHold) {
  const bool isUrgent = !mayHold || productOf(launch.grid) * productOf(launch.block) > smallLaunch_;
  if (isUrgent) submit();
  ++inRun_;
  if (isUrgent || std::max(inRun_, inLastRun_) <= shortestBatch) return launchNow(launch);
  if (endsBatch(launch)) send();
  held_.push_back(std::move(launch));
}

void Launcher::submit() {
  if (inRun_ != 0) inLastRun_ = std::exchange(inRun_, 0);
  send();
}

/// A loop whose constants change never repeats a launch exactly.
bool Launcher::endsBatch(const Launch& next) const {
  if (held_.size() < shortestBatch) return false;
  const bool hasSameKernel = next.function == held_[0].function;
  return next == held_[0] || (hasSameKernel && held_.size() >= longestBatch / 2) || held_.size() == longestBatch;
}

void Launcher::forget(Function function) {
  replays_.remove_if(
      [&](const Replay& replay) { return std::ranges::count(replay.launches, function, &Launch::function) != 0; });
  submit();
}

void Launcher::launchNow(Launch& launch) const {
  const PackedNode node(launch);
  check(api().launch(node->function, node->grid[0], node->grid[1], node->grid[2], node->block[0], node->block[1],
                     node->block[2], 0, stream_, nullptr, node->extra),
        "launch the kernel");
}

void Launcher::send() {
  if (held_.empty()) return;
  std::vector<Launch> batch = std::exchange(held_, {});
  const bool hadDropped = std::exchange(hasDropped_, true);
  const auto known = std::ranges::find_if(replays_, [&](const Replay& replay) {
    return std::ranges::equal(replay.launches, batch, {}, &Launch::function, &Launch::function);
  });
  if (known != replays_.end()) {
    replays_.splice(replays_.begin(), replays_, known);
    replay(batch);
  } else {
    for (Launch& launch : batch) launchNow(launch);
    if (batch.size() >= shortestBatch) replays_.emplace_front(std::move(batch));
    if (replays_.size() > mostReplays) replays_.pop_back();
  }
  hasDropped_ = hadDropped;
}

void Launcher::replay(std::vector<Launch>& batch) try {
  Replay& replay = replays_.front();
  if (replay.executable == nullptr) {
    replay.launches = batch;
    replay.instantiate();
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (batch[i] == replay.launches[i]) continue;
    check(api().updateKernelNode(replay.executable, replay.nodes[i], PackedNode(batch[i]).get()), "update a graph");
    replay.launches[i] = std::move(batch[i]);
  }
  check(api().launchGraph(replay.executable, stream_), "launch a graph");
} catch (...) {
  replays_.pop_front();
  throw;
}

void Launcher::Replay::instantiate() {
  constexpr std::string_view action = "make a graph";
  graph = get(action, api().createGraph, 0);
  for (Launch& launch : launches) {
    const Node* before = nodes.empty() ? nullptr : &nodes.back();
    nodes.push_back(
        get(action, api().addKernelNode, graph, before, before != nullptr ? 1 : 0, PackedNode(launch).get()));
  }
  executable = get(action, api().instantiate, graph, 0);
}

/// The driver frees an executable that is running once it has finished.
Launcher::Replay::~Replay() {
  if (executable != nullptr) api().destroyExecutable(executable);
  if (graph != nullptr) api().destroyGraph(graph);
}

}  // namespace brcc::cuda
