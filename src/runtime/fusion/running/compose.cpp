// Each step is a lifted shader, and is inlined wherever it runs. Its pixel becomes the place where it runs, its outputs
// become values, and a sample of a result that the group computes becomes that value, as memory would have given it
// back. All loads at home come before the first store, so a result may replace an input.
#include "runtime/fusion/running/compose.h"

#include <map>

#include "runtime/lift/formats.h"
#include "runtime/lift/passes/coordinates.h"
#include "runtime/lift/shader_builder.h"

namespace brcc::fusion {
namespace {

using ir::Op;
using ir::Value;
using lift::Coordinates;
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
  Composer(const Group& group, const Group& whole, Composition& result)
      : g_(group), whole_(whole), result_(result), e_(builder_.editor()) {}

  lift::Shader run() && {
    Coordinates pixel = builder_.pixel();
    if (whole_.isBanded()) pixel = shifted(pixel, Op::IAdd, 0);
    if (g_.hasSink()) {
      inlineStep(g_.end - 1, pixel, nullptr);
    } else {
      runHome(pixel);
    }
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
      const bool isOwnPixel = !g_.hasSink() && *g_.frame == g_.step(step).outputs[0].frame;
      home.emplace(step, inlineStep(step, isOwnPixel ? place : placeOf(step, place, *g_.frame), &home));
    }
    for (std::uint32_t number = 0; number < g_.stores.size(); ++number) {
      const Operand output = g_.stores[number].output;
      const Value index = g_.hasSink() ? indexIn(*g_.frame, place) : ir::noValue;
      for (unsigned lane = 0; lane < 4; ++lane) {
        const Value word = home.at(output.step)[output.number][lane];
        if (g_.hasSink()) {
          builder_.storeElement(g_.step(g_.end - 1).uavs + number, index, lane, word);
        } else {
          e_.access(Op::StoreOutput, number, lane, word);
        }
      }
    }
    return home;
  }

  /// `place` is its pixel; or with a borrowed frame, any coordinates in that. Away from home there is no `home`.
  Results inlineStep(unsigned step, const Coordinates& place, const Home* home) {
    const lift::Shader& shader = g_.step(step).traits->module.lifted();
    const Value zero = e_.i32(0);
    Results results(g_.step(step).outputs.size(), {zero, zero, zero, zero});
    builder_.inlineCopy(shader, [&](const ir::Inst& inst) -> std::optional<Value> {
      const auto number = static_cast<unsigned>(inst.imm);
      switch (inst.op) {
        case Op::Pixel: return lift::indexUnder(e_, place[inst.lane]);
        case Op::Parameter: return parameterOf(step, shader.parameters[number]);
        case Op::LoadConstant:
          return e_.access(inst.op, Composition::firstArrayBuffer + intern(result_.arrays, {step, number}), inst.lane,
                           inst.args[0]);
        case Op::Sample: {
          const bool isAtPlace = g_.step(step).traits->input(number).isAtOwnPixel;
          return sample({step, number}, inst.lane, isAtPlace ? place : Coordinates{inst.args[0], inst.args[1]}, home);
        }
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

  std::optional<Value> parameterOf(unsigned step, lift::Parameter parameter) {
    if (!parameter.isInConstants()) return std::nullopt;
    const std::uint32_t slot = intern(result_.slots, {step, parameter.number, parameter.index / 4});
    return builder_.read({parameter.kind, Composition::slotBuffer, 4 * slot + parameter.index % 4});
  }

  Value sample(Operand input, unsigned lane, const Coordinates& coordinates, const Home* home) {
    if (g_.step(input.step).isSink && g_.readsHome(input))
      home = &visit({std::nullopt, *g_.frame, coordinates}, [&] { return runHome(coordinates); });
    const std::optional<Operand> source = g_.sourceOf(input);
    if (!source) return load(input, lane, coordinates);

    const Frame frame = g_.frameOf(input);
    const auto runAway = [&] {
      return Home{{source->step, inlineStep(source->step, placeOf(source->step, coordinates, frame), nullptr)}};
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

  Value load(Operand input, unsigned lane, Coordinates coordinates) {
    const std::uint32_t resource = resourceFor(input);
    const bool isInWindow = whole_.sourceOf(input) && !whole_.isStored(g_.input(input).value);
    if (isInWindow) coordinates = shifted(coordinates, Op::ISub, 1 + resource);
    return e_.access(Op::Sample, resource, lane, coordinates[0], coordinates[1]);
  }

  Coordinates shifted(const Coordinates& coordinates, Op op, std::uint32_t slot) {
    const Value rows = builder_.read({Kind::ConstantCoordinate, Composition::shiftBuffer, 4 * slot});
    return {coordinates[0], e_.op(Op::SToF, e_.op(op, lift::indexUnder(e_, coordinates[1]), rows))};
  }

  /// Steps that read their own elements of one stream share a resource, and so their loads.
  std::uint32_t resourceFor(Operand input) {
    const auto isShared = [&](Operand operand) {
      return g_.step(operand.step).traits->input(operand.number).isAtOwnPixel && g_.input(operand).frame.first == 0;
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
  Value size(const device::ConstantSlot& slot, unsigned lane, Kind kind = Kind::ConstantWord) {
    return builder_.read({kind, Composition::sizeBuffer, 4 * intern(result_.sizes, slot) + lane});
  }

  Value texelUnder(const Coordinates& coordinates, unsigned axis, const Frame& frame) {
    const Value last = size({frame.width - 1, frame.height - 1}, axis, Kind::ConstantCoordinate);
    return lift::clampedIndexUnder(e_, coordinates[axis], last);
  }

  Value indexIn(const Frame& frame, const Coordinates& coordinates) {
    const device::ConstantSlot numbers{frame.pitch, static_cast<std::uint32_t>(frame.last()),
                                       static_cast<std::uint32_t>(frame.first)};
    const Value row = texelUnder(coordinates, 1, frame);
    const Value start = e_.op(Op::IMul, row, size(numbers, 0));
    Value index = e_.op(Op::IAdd, start, texelUnder(coordinates, 0, frame));
    if (frame.missing != 0) index = e_.op(Op::UMin, index, size(numbers, 1));
    return frame.first != 0 ? e_.op(Op::IAdd, index, size(numbers, 2)) : index;
  }

  /// Where a step must run to give the element that is under those coordinates in `frame`.
  Coordinates placeOf(unsigned step, const Coordinates& coordinates, const Frame& frame) {
    if (g_.member(step).borrowedFrame) return coordinates;
    const Frame& own = g_.step(step).outputs[0].frame;
    if (frame == own && own.missing == 0) {
      const Value column = texelUnder(coordinates, 0, frame);
      return builder_.coordinatesOf(column, texelUnder(coordinates, 1, frame));
    }
    const Value index = indexIn(frame, coordinates);
    if (own.height == 1) return builder_.coordinatesOf(index, e_.i32(0));
    const Value width = size({own.width}, 0), column = e_.op(Op::URem, index, width);
    return builder_.coordinatesOf(column, e_.op(Op::UDiv, index, width));
  }

  const Group &g_, &whole_;
  Composition& result_;
  lift::ShaderBuilder builder_;
  ir::Editor& e_;
  std::map<Site, Visit> visits_;
};

}  // namespace

Composition::Composition(const Group& group, const Group& whole) : module(Composer(group, whole, *this).run()) {}

}  // namespace brcc::fusion
