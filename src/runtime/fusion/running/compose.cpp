// Each step is a lifted shader, and is inlined wherever it runs. Its position becomes the place where it runs, its
// outputs become values, and a sample of a result that the group computes becomes that value, as memory would have
// given it back. All loads at home come before the first store, so a result may replace an input.
#include "runtime/fusion/running/compose.h"

#include <bit>
#include <map>

#include "runtime/lift/formats.h"
#include "runtime/lift/shader_builder.h"

namespace brcc::fusion {
namespace {

using ir::Op;
using ir::Value;
using Coordinates = ir::Operands;
using Kind = lift::Parameter::Kind;
using Operand = Group::Operand;

/// The words of each output of a step.
using Results = std::vector<std::array<Value, 4>>;
/// Those of each step that runs at home, by its number.
using Home = std::map<unsigned, Results>;

/// The place of `entry` in the table, to which it is added if it is new.
template <class Entry>
std::uint32_t intern(std::vector<Entry>& table, const Entry& entry) {
  const std::size_t place = std::ranges::find(table, entry) - table.begin();
  if (place == table.size()) table.push_back(entry);
  return place;
}

class Composer {
public:
  Composer(const Group& group, Composition& result) : g_(group), result_(result), e_(builder_.editor()) {}

  lift::Shader run() && {
    const Coordinates position = builder_.position();
    if (g_.hasSink()) {
      inlineStep(g_.end - 1, position, nullptr);
    } else {
      runHome(position);
    }
    result_.foldedInputs &= ~mayStray_;
    return std::move(builder_).finish();
  }

private:
  /// The lanes of an element are sampled apart, and must share what is run for them.
  struct Site {
    std::optional<unsigned> producer;  ///< Or else all the steps at home.
    Frame frame;
    Coordinates coordinates;

    auto operator<=>(const Site&) const = default;
  };
  struct Visit {
    ir::BlockId block;
    Home results;
  };

  Home runHome(const Coordinates& place) {
    Home home;
    for (unsigned step = g_.begin; step < g_.end; ++step) {
      if (!g_.member(step).runsAtHome || g_.step(step).isSink) continue;
      home.emplace(step,
                   inlineStep(step, g_.member(step).borrowedFrame ? place : placeOf(step, place, *g_.frame), &home));
    }
    for (std::uint32_t number = 0; number < g_.stores.size(); ++number) {
      const Operand output = g_.stores[number].output;
      const Value index = g_.hasSink() ? indexIn(*g_.frame, place) : ir::noValue;
      for (unsigned lane = 0; lane < 4; ++lane) {
        const Value word = home.at(output.step)[output.number][lane];
        if (g_.hasSink()) {
          builder_.storeElement(number, index, lane, word);
        } else {
          e_.access(Op::StoreOutput, number, lane, word);
        }
      }
    }
    return home;
  }

  /// `place` is its position; or with a borrowed frame, any coordinates in that. Away from home there is no `home`.
  Results inlineStep(unsigned step, const Coordinates& place, const Home* home) {
    const lift::Shader& shader = g_.step(step).traits->module.lifted();
    const Value zero = e_.i32(0);
    Results results(g_.step(step).outputs.size(), {zero, zero, zero, zero});
    builder_.inlineCopy(shader, [&](const ir::Inst& inst) -> std::optional<Value> {
      const auto number = static_cast<unsigned>(inst.imm);
      switch (inst.op) {
        case Op::Pixel: return place[inst.lane];
        case Op::Parameter: return parameterOf(step, shader.parameters[number]);
        case Op::LoadConstant:
          return e_.access(inst.op, Composition::firstArrayBuffer + intern(result_.arrays, {step, number}), inst.lane,
                           inst.args[0]);
        case Op::Read: return sample({step, number}, inst.lane, inst.args, home);
        case Op::StoreOutput:
          if (g_.step(step).isSink) return std::nullopt;
          // A shader that cannot discard stores outside any branch, so the word can be used after it.
          results.at(number)[inst.lane] = inst.args[0];
          return ir::noValue;
        default: return std::nullopt;
      }
    });
    return results;
  }

  Value parameterOf(unsigned step, lift::Parameter parameter) {
    const std::uint32_t slot = intern(result_.slots, {step, parameter.number, parameter.index / 4});
    return builder_.read({parameter.kind, Composition::slotBuffer, 4 * slot + parameter.index % 4});
  }

  Value sample(Operand input, unsigned lane, const Coordinates& coordinates, const Home* home) {
    if (g_.step(input.step).isSink && g_.readsHome(input))
      home = &visit({std::nullopt, *g_.frame, coordinates}, [&] { return runHome(coordinates); });
    const std::optional<Operand> source = g_.sourceOf(input);
    if (!source) return load(input, lane, coordinates, home != nullptr && g_.readsHome(input));

    const Frame frame = g_.frameOf(input);
    const auto runAway = [&] {
      const bool borrows = g_.member(source->step).borrowedFrame.has_value();
      const Coordinates place = borrows ? coordinates : placeOf(source->step, clamped(coordinates, frame), frame);
      return Home{{source->step, inlineStep(source->step, place, nullptr)}};
    };
    const Home& results =
        home != nullptr && g_.readsHome(input) ? *home : visit({source->step, frame, coordinates}, runAway);
    const Value word = lift::throughMemory(e_, g_.input(input).format, results.at(source->step)[source->number], lane);
    // A driver that knew the value might work out an approximate function of it more exactly than the device does.
    return g_.step(input.step).traits->approximates ? e_.op(Op::Xor, word, size({}, 0)) : word;
  }

  const Home& visit(const Site& site, const std::function<Home()>& run) {
    const auto known = visits_.find(site);
    if (known != visits_.end() && builder_.isInside(known->second.block)) return known->second.results;
    Visit made{e_.block(), run()};
    return visits_.insert_or_assign(site, std::move(made)).first->second.results;
  }

  Value load(Operand input, unsigned lane, const Coordinates& coordinates, bool isAtHome) {
    const std::uint32_t resource = resourceFor(input);
    if (g_.hasSink() && resource < 64) (isAtHome ? result_.foldedInputs : mayStray_) |= std::uint64_t{1} << resource;
    return e_.read(resource, lane, coordinates);
  }

  /// Steps that read their own elements of one stream share a resource, and so their loads.
  std::uint32_t resourceFor(Operand input) {
    const auto isShared = [&](Operand operand) {
      return g_.step(operand.step).traits->input(operand.number).isAtOwnPosition && g_.input(operand).frame.first == 0;
    };
    const auto found = std::ranges::find_if(result_.inputs, [&](Operand other) {
      if (other.step == input.step && other.number == input.number) return true;
      return isShared(input) && isShared(other) && g_.input(other).value == g_.input(input).value &&
             g_.input(other).format == g_.input(input).format && g_.frameOf(other) == g_.frameOf(input);
    });
    if (found != result_.inputs.end()) return found - result_.inputs.begin();
    result_.inputs.push_back(input);
    return result_.inputs.size() - 1;
  }

  /// Sizes are passed with the launch, so that one shader serves streams of any size.
  Value size(const device::ConstantSlot& slot, unsigned lane) {
    result_.needsSizes |= slot != device::ConstantSlot();
    return builder_.read({Kind::ConstantWord, Composition::sizeBuffer, 4 * intern(result_.sizes, slot) + lane});
  }

  Coordinates clamped(Coordinates coordinates, const Frame& frame) {
    for (unsigned axis = 0; axis < maxRank; ++axis) {
      coordinates[axis] = frame.size[axis] == 1
                              ? e_.i32(0)
                              : builder_.clamped(coordinates[axis], size(difference(frame.size, unitShape), axis));
    }
    return coordinates;
  }

  /// The coordinates are inside the frame, here and in `placeOf`.
  Value indexIn(const Frame& frame, const Coordinates& coordinates) {
    Value index = frame.first != 0 ? size({static_cast<std::uint32_t>(frame.first)}, 0) : e_.i32(0);
    for (unsigned axis = maxRank; axis-- != 0;) {
      if (frame.size[axis] == 1 || frame.strides[axis] == 0) continue;
      const Value stride =
          frame.strides[axis] == 1 ? e_.i32(1) : size(std::bit_cast<device::ConstantSlot>(frame.strides), axis);
      index = e_.op(Op::IAdd, index, e_.op(Op::IMul, coordinates[axis], stride));
    }
    return index;
  }

  /// Where a step must run to give the element that has those coordinates in `frame`.
  Coordinates placeOf(unsigned step, const Coordinates& coordinates, const Frame& frame) {
    const Frame& own = g_.step(step).outputs[0].frame;
    if (frame == own) return coordinates;
    Coordinates place{};
    if (const std::optional<std::array<Frame, maxRank>> alongAxes = frame.splitAlong(own)) {
      for (unsigned axis = 0; axis < maxRank; ++axis) place[axis] = indexIn((*alongAxes)[axis], coordinates);
      return place;
    }
    Value index = indexIn(frame, coordinates);
    for (unsigned axis = 0; axis < maxRank; ++axis) {
      const bool isOutermost = own.count() == std::uint64_t{own.size[axis]} * own.strides[axis];
      place[axis] = isOutermost ? index : e_.op(Op::URem, index, size(own.size, axis));
      index = isOutermost ? e_.i32(0) : e_.op(Op::UDiv, index, size(own.size, axis));
    }
    return place;
  }

  const Group& g_;
  Composition& result_;
  lift::ShaderBuilder builder_;
  ir::Editor& e_;
  std::map<Site, Visit> visits_;
  std::uint64_t mayStray_ = 0;  ///< The resources that some read may miss.
};

}  // namespace

Composition::Composition(const Group& group) : module(Composer(group, *this).run()) {}

}  // namespace brcc::fusion
