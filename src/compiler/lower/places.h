// Where variables live, and how their parts are loaded and stored.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/lower/lower.h"

namespace brcc::lower {

/// A variable, or a part of one whose indices have been evaluated.
struct Place {
  enum class Home : std::uint8_t {
    Variables,  ///< IR variables from `id` on, one at each word where a component starts.
    Array,      ///< The IR array `id`, with a slot for each leaf.
    Constants,  ///< The constant buffer `id`, likewise.
    Stream,     ///< A gather or scatter.
    Slices,     ///< R7xx shared memory.
    Shared,     ///< Evergreen shared memory.
  };

  Home home = Home::Variables;
  std::uint32_t id = 0;
  const sema::Variable* variable = nullptr;
  sema::Type type;
  llvm::SmallVector<Index, 2> indices;  ///< Of the element in a stream or in slices; x first.
  std::uint32_t sliceElement = 0;

  /// In words for Variables and Shared, else in leaves.
  std::uint32_t offset = 0;
  ir::Value extraOffset = ir::noValue;
  /// Streams and slices have no computed offsets, so each value that `extraOffset` can have is tried.
  std::vector<std::uint32_t> extraOffsets;
  llvm::SmallVector<unsigned, 4> lanes;  ///< Of a swizzle.
  bool isInWideVector = false;           ///< That the swizzle picks from.
  ir::Value laneChoice = ir::noValue;    ///< Which one of `lanes` it is, if a vector is indexed.
  bool isVolatile = false;
};

class Places {
public:
  Places(VectorBuilder& builder, Environment& environment, const sema::Function& kernel)
      : b_(builder), environment_(environment), kernel_(kernel) {}

  Place allocate(const sema::Type& type, std::string_view name = "temporary");
  /// A shared variable, or an array among the kernel's parameters.
  Place external(const sema::Variable& variable);

  void selectField(Place& place, unsigned field);
  /// `indices` has x first.
  void selectElement(Place& place, std::span<const Index> indices);
  static void selectLanes(Place& place, std::span<const std::uint8_t> lanes);
  /// An index outside the vector takes the nearest component.
  void selectComponent(Place& place, Index index);

  Values load(const Place& place);
  void store(const Place& place, const Values& values);
  /// On a place of one number. Gives its old bits.
  ir::Value update(const Place& place, const Atomic& atomic);
  Values zeros(const sema::Type& type);

  /// Calls `visit(leaf, offset)` for each scalar or vector of the type. The offset counts words or leaves.
  template <class Visit>
  static void forEachLeaf(const sema::Type& type, bool inWords, std::uint32_t offset, Visit&& visit) {
    if (type.isStruct()) {
      for (const sema::Field& field : type.record->fields) {
        forEachLeaf(field.type, inWords, offset + (inWords ? field.firstWord : field.firstLeaf), visit);
      }
    } else if (type.isArray()) {
      const std::uint32_t stride = inWords ? type.element->wordCount() : type.element->leafCount();
      for (std::uint32_t i = 0; i < type.length; ++i) forEachLeaf(*type.element, inWords, offset + i * stride, visit);
    } else if (type.isNumeric()) {
      visit(type, offset);
    }
  }

private:
  using Words = llvm::SmallVector<unsigned, 8>;

  void addOffset(Place& place, ir::Value index);
  /// Calls `visit`, under a condition, with each place that a part of this one which is chosen at run time leads to.
  void forEachChoice(const Place& place, llvm::function_ref<void(const Place&)> visit);
  Values loadFixed(const Place& place);
  void storeFixed(const Place& place, const Values& values);
  ir::Value updateFixed(const Place& place, const Atomic& atomic);
  ir::Value updateAlone(const Place& place, const Atomic& atomic);
  Values loadWords(const Place& place, std::uint32_t offset, const Words& words);
  void storeWords(const Place& place, std::uint32_t offset, const Words& words, const Values& values);
  ir::Value slotOf(const Place& place, std::uint32_t offset);
  Values sharedAddresses(const Place& place, std::uint32_t offset, const Words& words);

  VectorBuilder& b_;
  Environment& environment_;
  const sema::Function& kernel_;
};

}  // namespace brcc::lower
