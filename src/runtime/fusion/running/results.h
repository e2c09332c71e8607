// The memory that recipes write, and what becomes of it.
#pragma once

#include "runtime/fusion/planning/group.h"
#include "runtime/fusion/running/batch.h"

namespace brcc::fusion {

// Beside a group, recipes are those of its whole outline.
Recipes membersOf(const Group& group, Recipes recipes);

/// Whether nothing but these recipes can ever read the contents.
bool areLastReaders(Recipes recipes, const std::shared_ptr<Contents>& contents);
/// The input that a store can overwrite this time, or null.
Contents* replacedBy(const Group::Store& store, const Group& group, Recipes recipes);
/// What the group's results would take from the pool.
std::size_t bytesToTake(const Group& group, Recipes recipes);

/// Nothing changes until `compute`, so running out of memory before that loses nothing.
class Results {
public:
  explicit Results(Batch& batch) : batch_(batch) {}
  ~Results();
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  /// The views of all outputs of the last of these recipes, which run together.
  std::vector<device::View> addOutputs(Recipes recipes);
  device::Buffer* add(const Group::Store& store, const Group& group, Recipes recipes);

  /// Submits the launch, and counts the results as stored. They keep any failure, which only a sink throws.
  device::Ticket compute(Recipes recipes, std::shared_ptr<Kernel> kernel, BoundLaunch bound);

private:
  struct Result {
    std::weak_ptr<Contents> contents;  ///< Null if nothing wants what the shader writes.
    Contents* replaced;
    Memory taken;
  };

  device::Buffer* add(const Recipe& recipe, unsigned output, Contents* replaced);

  Batch& batch_;
  std::vector<Result> results_;
};

}  // namespace brcc::fusion
