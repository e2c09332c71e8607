// What the source calls each array, for reports. The comments that open a shader from brcc say so, in rows of a slot
// and a declaration; see docs/bindings.md. Without them, an array goes by its name in the IL.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/il/program.h"
#include "runtime/device/device.h"

namespace brcc::check {

class Names {
public:
  explicit Names(const il::Program& program);

  /// For a slot such as `i0` or `cb1`.
  std::string of(const std::string& slot) const;

  // These give the element with its subscripts, such as `tile[3][4]`.
  /// `memory` is `g`, or a slot such as `uav0`.
  std::string scatterElement(const std::string& memory, std::uint32_t index, const device::Launch& launch) const;
  std::string localElement(std::uint32_t array, std::uint32_t slot) const;
  /// `word` counts from the start of the owner's slice, or else of the shared arrays.
  std::string sharedElement(std::optional<std::uint32_t> owner, std::uint32_t word) const;

private:
  struct Array {
    std::string name;
    std::vector<std::uint32_t> extents;  ///< Outermost first; 0 where the declaration has none.
    std::uint32_t size = 0;              ///< Of a local array in slots, and of a shared one in words.

    std::string element(std::int64_t index) const;
  };

  void readRow(std::string_view row);

  std::uint32_t slices_;  ///< The threads between which a shared array is divided, or 1.
  std::map<std::string, Array> arrays_;
  std::map<std::uint32_t, Array> shared_;  ///< By its first word.
  std::uint32_t scattersInGlobal_ = 1;
  /// By a scatter's name, the constant buffer and the slot that hold its pitch.
  std::map<std::string, std::pair<std::uint32_t, std::uint32_t>> pitches_;
};

}  // namespace brcc::check
