// The launches that have been put off, and when they run. One thread at a time uses it.
#pragma once

#include "runtime/fusion/planning/plan.h"

namespace brcc::fusion {

class Window {
public:
  Window(device::Device& device, MemoryPool& pool, Mode mode)
      : device_(device), pool_(pool), mode_(mode), planner_(device, mode) {}

  bool hasPending() const { return !pending_.empty(); }
  /// Those that are put off for their own sake.
  std::size_t largePending() const;

  /// The recipe has its inputs. Those and the streams that it writes have been claimed.
  void record(std::shared_ptr<Recipe> recipe, std::span<Stream* const> outputs);
  /// Runs all that is pending, with a sink as its last step.
  device::Ticket runWith(std::shared_ptr<Recipe> sink);
  /// It also stores the results whose recipes hold more memory than the pool allows.
  void runPending() { runThrough(pending_.size()); }
  /// That fails only if memory runs out, and then leaves the rest pending.
  std::exception_ptr tryToRunPending() noexcept;
  device::Ticket lastTicket() const { return lastTicket_; }

  // These give a stream's memory for work that is done at once.
  device::Buffer& toRead(Stream& stream);
  device::Buffer& toChange(Stream& stream);
  /// The stream has been claimed.
  device::Buffer& toOverwrite(Stream& stream);
  /// Whether the stream's next contents may lie elsewhere.
  bool mayChangeMemory(const Stream& stream);

  /// For a stream that is being destroyed.
  void forget(Stream& stream) noexcept;
  /// The same for one that has `plainMemory`. Any thread may call this at any time.
  void forgetPlain(Stream& stream) noexcept;
  /// Stores every stream if it can, so that no recipe is left.
  void settle() noexcept;

private:
  void runOlderHalf();
  /// Its result is about to be lost.
  void runIfUnconsumed(const Contents& contents);
  void replaceContents(Stream& stream, std::shared_ptr<Contents> contents);

  /// Runs the first `count` pending recipes, and those of contents that are wanted.
  device::Ticket runThrough(std::size_t count, const std::shared_ptr<Recipe>& sink = nullptr);
  void chooseWanted(Recipes pending, Recipes later);
  std::vector<std::shared_ptr<Recipe>> collect(std::size_t count, const std::shared_ptr<Recipe>& sink) const;
  Contents* findCostlyToKeep(Recipes recipes, const Plan* plan) const;
  device::Ticket run(Plan& plan, std::vector<std::shared_ptr<Recipe>>& recipes);
  void retire(std::shared_ptr<Recipe>& recipe);

  device::Device& device_;
  MemoryPool& pool_;
  Mode mode_;
  Planner planner_;
  std::vector<std::shared_ptr<Recipe>> pending_;
  std::vector<Stream*> unstored_;  ///< In the order of their recipes. Some may have been stored since.
  std::uint64_t recorded_ = 0;
  device::Ticket lastTicket_ = 0;
};

}  // namespace brcc::fusion
