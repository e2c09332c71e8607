// Notes gathers that were clamped.
//
// A clamp at a border is usually meant, and a wild index is not. So the accesses that one line makes to one array are
// summed up over the launch: the note names the one that lies farthest outside, and advises swapping the indices only
// if that would fit them all.
#pragma once

#include <map>

#include "runtime/engines/check/reporter.h"
#include "runtime/engines/check/shader.h"

namespace brcc::check {

class GatherWatch {
public:
  GatherWatch(const Shader& shader, Reporter& reporter)
      : shader_(shader), reporter_(reporter), sitesOfSteps_(shader.steps.size()) {}

  /// `indices` should be from 0 to `last`. They are x first, and `rank` of them count.
  void note(const Step& step, std::uint32_t thread, const Value& indices, const Value& last, unsigned rank);
  /// Call it when the launch has ended.
  void report();

private:
  struct Site {
    std::string array;
    Value highest{};  ///< Of each index, read as unsigned.
    // Of the access that lies farthest outside:
    const Step* step = nullptr;
    std::uint32_t thread = 0, distance = 0;
    Value indices{}, last{};
    unsigned rank = 0;
  };

  Site& siteOf(const Step& step);

  const Shader& shader_;
  Reporter& reporter_;
  /// By file, line, array, and whether the shader itself clamps.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string, bool>, Site> sites_;
  std::vector<Site*> sitesOfSteps_;
};

}  // namespace brcc::check
