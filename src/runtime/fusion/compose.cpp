#include "runtime/fusion/compose.h"

#include <map>
#include <set>

#include "core/il/printer.h"
#include "runtime/fusion/il_writer.h"

namespace brcc::fusion {
namespace {

using il::File;
using il::Lane;
using il::Opcode;
using il::Register;
using il::Source;
using Operand = Group::Operand;

/// The place of `entry` in the table, to which it is added if it is new.
template <class Entry>
std::uint32_t intern(std::vector<Entry>& table, const Entry& entry) {
  const std::size_t place = std::ranges::find(table, entry) - table.begin();
  if (place == table.size()) table.push_back(entry);
  return place;
}

/// Each step becomes a function, which takes its place in a register and leaves its results in others.
class Composer {
public:
  Composer(const Group& group, const Group& whole) : g_(group), whole_(whole), w_(program_) {}

  Composition run() && {
    for (unsigned step = g_.begin; step < g_.end; ++step) steps_.push_back(registersFor(step));
    if (g_.hasSink()) {
      writeSink();
    } else {
      const Source pixel{Register::of(File::Position)};
      writeHome(whole_.isBanded() ? shifted(pixel, 0) : pixel);
    }
    w_.finish();
    for (std::uint32_t resource = 0; resource < result_.inputs.size(); ++resource)
      program_.resources.push_back({resource});
    declareConstants(Composition::slotBuffer, result_.slots.size());
    declareConstants(Composition::sizeBuffer, result_.sizes.size());
    declareConstants(Composition::shiftBuffer, whole_.isBanded() ? 1 + result_.inputs.size() : 0);
    for (std::uint32_t i = 0; i < result_.arrays.size(); ++i)
      declareConstants(Composition::firstArrayBuffer + i, il::limits::constantSlots);
    result_.il = il::print(program_);
    return std::move(result_);
  }

private:
  struct StepRegisters {
    /// Its pixel; or with a borrowed frame, any coordinates in that.
    Register place;
    std::vector<Register> results, resultsAtHome;
    std::optional<std::uint32_t> awayFunction;
  };

  /// One copy of a step's code, and the names that it has there.
  struct Copy {
    unsigned step;
    bool isAtHome;
    std::map<std::uint32_t, std::uint32_t> temps, arrays, functions;
  };

  StepRegisters registersFor(unsigned step) {
    StepRegisters registers{w_.newTemp()};
    for (std::size_t i = 0; i < g_.step(step).outputs.size(); ++i) {
      registers.results.push_back(w_.newTemp());
      registers.resultsAtHome.push_back(w_.newTemp());
    }
    return registers;
  }
  StepRegisters& registersOf(unsigned step) { return steps_[step - g_.begin]; }

  void declareConstants(std::uint32_t buffer, std::uint32_t slots) {
    if (slots != 0) program_.constantBuffers.push_back({buffer, slots});
  }

  void writeSink() {
    const il::Program& own = g_.step(g_.end - 1).traits->program;
    program_.outputs = own.outputs;
    program_.uavs = own.uavs;
    w_.call(functionFor(g_.end - 1, true));
  }

  /// All loads come before the first store, so a result may replace an input.
  void writeHome(const Source& place) {
    for (unsigned step = g_.begin; step < g_.end; ++step) {
      if (!g_.member(step).runsAtHome || g_.step(step).isSink) continue;
      const StepRegisters& registers = registersOf(step);
      const bool isOwnPixel = !g_.hasSink() && *g_.frame == g_.step(step).outputs[0].frame;
      w_.move(registers.place, isOwnPixel ? place : placeOf(step, place, *g_.frame));
      w_.call(functionFor(step, true));
      for (std::size_t i = 0; i < registers.results.size(); ++i)
        w_.move(registers.resultsAtHome[i], {registers.results[i]});
    }
    for (std::uint32_t number = 0; number < g_.stores.size(); ++number) {
      const Operand output = g_.stores[number].output;
      const Source result{registersOf(output.step).resultsAtHome[output.number]};
      if (g_.hasSink()) {
        const std::uint32_t uav = g_.step(g_.end - 1).uavs + number;
        program_.uavs.push_back({uav, il::Buffer::Kind::Typed1d});
        w_.add({.opcode = Opcode::UavStore, .sources = {indexIn(*g_.frame, place), result}, .number = uav});
      } else {
        program_.outputs.push_back({number});
        w_.move(Register::of(File::Output, number), result);
      }
    }
  }

  std::uint32_t functionFor(unsigned step, bool isAtHome) {
    const std::vector<il::Instruction>& code = g_.step(step).traits->program.instructions;
    Copy copy{step, isAtHome};
    const std::uint32_t body = w_.function([&] {
      for (const il::Instruction& instruction : code) translate(instruction, copy);
    });
    // A shader finds zeros in its registers, also when it runs again.
    return w_.function([&] {
      for (const auto& [old, number] : copy.temps) w_.move(Register::of(File::Temp, number), w_.literal(0));
      for (const Register& result : registersOf(step).results) w_.move(result, w_.literal(0));
      w_.call(body);
    });
  }

  void translate(il::Instruction instruction, Copy& copy) {
    rename(instruction.destination.reg, copy);
    for (Source& source : instruction.sources) rename(source.reg, copy);
    instruction.sourceLine = 0;
    if (instruction.opcode == Opcode::Func || il::isCall(instruction.opcode))
      instruction.number = renamed(copy.functions, instruction.number, [&] { return w_.newFunction(); });
    instruction.opcode == Opcode::Sample ? sample(instruction, copy) : w_.add(instruction);
  }

  static std::uint32_t renamed(std::map<std::uint32_t, std::uint32_t>& names, std::uint32_t old, auto makeName) {
    if (!names.contains(old)) names.emplace(old, makeName());
    return names.at(old);
  }

  void rename(Register& reg, Copy& copy) {
    const il::Program& own = g_.step(copy.step).traits->program;
    if (reg.isIndexed()) {
      Register index = reg.index();
      rename(index, copy);
      reg = reg.indexedBy(index, reg.indexLane);
    }
    const bool isSink = g_.step(copy.step).isSink;
    if (reg.file == File::Temp) {
      reg.number = renamed(copy.temps, reg.number, [&] { return w_.newTemp().number; });
    } else if (reg.file == File::IndexedTemp) {
      reg.number =
          renamed(copy.arrays, reg.number, [&] { return w_.newArray(il::find(own.indexedTemps, reg.number)->size); });
    } else if (reg.file == File::Literal) {
      reg = w_.literal(il::find(own.literals, reg.number)->value).reg;
    } else if (reg.file == File::Constant && reg.isIndexed()) {
      reg.number = Composition::firstArrayBuffer + intern(result_.arrays, {copy.step, reg.number});
    } else if (reg.file == File::Constant) {
      reg = Register::element(File::Constant, Composition::slotBuffer,
                              intern(result_.slots, {copy.step, reg.number, reg.offset}));
    } else if (reg.file == File::Output && !isSink) {
      reg = registersOf(copy.step).results.at(reg.number);
    } else if ((reg.file == File::Position || reg.file == File::WinCoord) && !isSink) {
      reg = registersOf(copy.step).place;
    }
  }

  void sample(il::Instruction instruction, const Copy& copy) {
    const Operand input{copy.step, instruction.number};
    const Outline::Step& step = g_.step(copy.step);
    const InputTraits use = step.traits->input(input.number);
    if (use.sites == 0) return w_.move(instruction.destination, w_.literal(0));
    if (use.isAtOwnPixel && !step.isSink) instruction.sources[0] = {registersOf(copy.step).place};

    const bool isFromHome = copy.isAtHome && g_.readsHome(input);
    if (isFromHome && step.isSink) visitHome(instruction.sources[0]);
    const std::optional<Operand> source = g_.sourceOf(input);
    if (!source) {
      instruction.number = resourceFor(input);
      if (whole_.sourceOf(input) && !whole_.isStored(g_.input(input).value))
        instruction.sources[0] = shifted(instruction.sources[0], 1 + instruction.number);
      instruction.sampler = 0;
      instruction.variant = static_cast<std::uint8_t>(il::Coordinates::AsDeclared);
      return w_.add(instruction);
    }
    if (!isFromHome) runAway(source->step, instruction.sources[0], g_.frameOf(input));
    const StepRegisters& producer = registersOf(source->step);
    const Register result = (isFromHome ? producer.resultsAtHome : producer.results)[source->number];
    const Source element = w_.throughMemory({result}, g_.input(input).format);
    // A driver that knew the value might work out an approximate function of it more exactly than the device does.
    w_.move(instruction.destination, step.traits->approximates ? w_.op(Opcode::IXor, element, sizes({})) : element);
  }

  Source shifted(const Source& coordinates, std::uint32_t slot) {
    const Source moved = w_.op(Opcode::Mov, coordinates),
                 shift{Register::element(File::Constant, Composition::shiftBuffer, slot)};
    w_.move({moved.reg, il::maskOf(2)}, w_.op(Opcode::Add, moved, shift));
    return moved;
  }

  void visitHome(const Source& coordinates) {
    if (!homeFunction_) {
      homePlace_ = w_.newTemp();
      homeFunction_ = w_.function([&] { writeHome({homePlace_}); });
    }
    w_.move(homePlace_, coordinates);
    w_.call(*homeFunction_);
  }

  void runAway(unsigned step, const Source& coordinates, const Frame& frame) {
    std::optional<std::uint32_t>& function = registersOf(step).awayFunction;
    if (!function) function = functionFor(step, false);
    w_.move(registersOf(step).place, placeOf(step, coordinates, frame));
    w_.call(*function);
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
  Source sizes(const device::ConstantSlot& slot) {
    return {Register::element(File::Constant, Composition::sizeBuffer, intern(result_.sizes, slot))};
  }
  /// The mask changes nothing, but tells engines that the numbers are exact as floats.
  Source smallSizes(std::uint32_t x, std::uint32_t y) {
    return w_.op(Opcode::And, sizes({x, y}), w_.literal(device::pixelLimit / 2 - 1));
  }

  Source clamped(const Source& pixel, const Frame& frame) {
    return w_.op(Opcode::IMin, w_.op(Opcode::IMax, pixel, w_.literal(0)),
                 smallSizes(frame.width - 1, frame.height - 1));
  }
  Source texelUnder(const Source& coordinates, const Frame& frame) {
    return clamped(w_.op(Opcode::FToI, w_.op(Opcode::Mov, coordinates)), frame);
  }

  Source indexIn(const Frame& frame, const Source& coordinates) {
    const Source texel = texelUnder(coordinates, frame);
    const Source numbers =
        sizes({frame.pitch, static_cast<std::uint32_t>(frame.last()), static_cast<std::uint32_t>(frame.first)});
    const Source row = w_.op(Opcode::IMul, laneOf(texel, Lane::Y), laneOf(numbers, Lane::X));
    Source index = w_.op(Opcode::IAdd, row, laneOf(texel, Lane::X));
    if (frame.missing != 0) index = w_.op(Opcode::UMin, index, laneOf(numbers, Lane::Y));
    return frame.first != 0 ? w_.op(Opcode::IAdd, index, laneOf(numbers, Lane::Z)) : index;
  }

  /// Where a step must run to give the element that is under those coordinates in `frame`.
  Source placeOf(unsigned step, const Source& coordinates, const Frame& frame) {
    if (g_.member(step).borrowedFrame) return coordinates;
    const Frame& own = g_.step(step).outputs[0].frame;
    if (frame == own && own.missing == 0) return w_.centreOf(texelUnder(coordinates, frame));
    const Source index = indexIn(frame, coordinates);
    if (own.height == 1) return w_.centreOf(clamped(w_.pair(index, w_.literal(0)), own));
    const Source width = laneOf(sizes({own.width}), Lane::X);
    const Source column = w_.op(Opcode::UMod, index, width);
    return w_.centreOf(clamped(w_.pair(column, w_.op(Opcode::UDiv, index, width)), own));
  }

  const Group &g_, &whole_;
  il::Program program_;
  IlWriter w_;
  Composition result_;
  std::vector<StepRegisters> steps_;
  std::optional<std::uint32_t> homeFunction_;
  Register homePlace_;
};

}  // namespace

Composition compose(const Group& group, const Group& whole) { return Composer(group, whole).run(); }

}  // namespace brcc::fusion
