// The two kernels that stand in for a reduction whose body cannot take partial results as elements.
//
// `if (a > 0) r += a * a` means a loop, in which `a` is always an element. So partial results are folded by the
// operator alone, `r += a`. Elements are folded by the same, but each is mapped first: the body runs on it once, from
// the operator's identity.
#pragma once

#include "compiler/sema/tree.h"

namespace brcc::sema {

/// How one component of a result takes in another value. The first three have no identity. One that is `Chosen`
/// comes from the element that gives another its minimum or maximum, as the number of the nearest point does.
enum class Fold : std::uint8_t { Chosen, First, Last, Sum, Product, Min, Max, BitAnd, BitOr, BitXor, All, Any };

/// What leaves any other value as it is.
std::optional<Number> identityOf(Fold fold, Scalar scalar);

/// Components count the scalars of the element, in order.
struct FoldPlan {
  struct Key {
    std::size_t component;
    bool prefersGreater;
  };
  struct Component {
    Fold fold;
    bool keepsNan = false;  ///< Of a Min or a Max, which otherwise passes over one.
    /// Of a Chosen: that other component, and then those that break its ties.
    std::vector<Key> keys;
    bool takesTies = false;  ///< Of two elements that are equal in all keys, the later wins.
  };
  /// The body chooses `component` by comparing `key`, and a NaN there would hide the other elements.
  struct NanGuard {
    std::size_t component, key;
    bool keepsResult;  ///< What the body does when it meets the NaN; or else it takes the element.
  };

  std::vector<Component> operators;  ///< Empty unless each component has one.
  bool mapsElements = false;         ///< The body does more than apply them.
  std::vector<NanGuard> guards;

  bool replacesBody() const { return mapsElements || !guards.empty(); }
};

/// Both have the parameters of the reduction.
const Function& makeOperator(Module& module, const Function& reduction, const FoldPlan& plan, bool zeroWins);
const Function& makeMappingFold(Module& module, const Function& reduction, const FoldPlan& plan,
                                const Function& foldOperator);

}  // namespace brcc::sema
