#include "python/native/call.h"

#include <algorithm>

#include "python/native/axes.h"
#include "python/native/running.h"

namespace brcc::python {
namespace {

Array firstElement(nb::object value, const Operand& input) {
  const ElementType& type = *input.parameter().type;
  constexpr std::string_view subject = "exclusive_scan() argument 'first'";
  // Beside complex numbers a real one has no imaginary part, where beside vectors it fills each component.
  if (input.isComplex()) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    if (nb::cast<int>(numpy.attr("ndim")(value)) == 0) value = numpy.attr("complex128")(value);
  }
  const nb::object pairs = type.mayBeComplex() ? pairsIn(value) : nb::object();
  const Array element = Array::convert(pairs.is_valid() ? pairs : value, type.dtype(), subject);
  const Shape wanted = type.arrayShapeOf({});
  if (broadcast(element.shape(), wanted) != wanted)
    raiseValueError("{} has shape {}, but must have {}", subject, toText(element.shape()), toText(wanted));
  return element.broadcastTo(wanted);
}

class Call {
public:
  Call(const Kernel& kernel, const Values& values)
      : kernel_(kernel), tensors_(values), operands_(operandsOf(kernel, values, tensors_)), device_(chooseDevice()) {}

  nb::object map(const Selection& selection) {
    const Threads threads(kernel_, operands_, selection);
    const bool writesAll = threads.coverShape() && !kernel_.mayDiscard();
    for (Operand& operand : operands_) {
      const Parameter& parameter = operand.parameter();
      if (!operand.object().is_valid() && !parameter.isVout)
        make(operand, threads.shapeFor(parameter), !writesAll || !isElementwise(parameter));
      const bool isRepeated = threads.repeatInputs() && !parameter.isMeasured;
      if (parameter.role == Role::Input && !isRepeated && operand.shape() != threads.shape())
        operand.expandTo(threads.shape());
    }
    if (!threads.areNone()) {
      const auto launch = [&, domain = threads.domain()](Arguments arguments) {
        kernel_.bound().call(arguments, domain);
      };
      run(threads.shape(), launch, selection.box);
    }
    return results();
  }

  nb::object reduce(nb::handle axis) {
    const Operand& input = foldedInput();
    Operand& output = foldedOutput();
    const Shape shape = axis.is_none() ? Shape() : shapeWithout(axis, input.shape());
    const bool givesScalar = !output.object().is_valid() && shape.empty();
    if (givesScalar) {
      output.makeArray({}, false);
      showLikeInputs(output);
    }
    if (!output.object().is_valid()) make(output, shape, false);
    if (!axis.is_none()) restoreAxes(output, axis, input.shape());
    requireFoldable(input, output);
    if (countOf(output.shape()) == 0) return results();
    if (countOf(input.shape()) == 0)
      raiseValueError("{} is empty, and a reduction has no value to start from", input.parameter().subject);
    run(input.shape(), [&](Arguments arguments) { kernel_.bound().call(arguments); });
    return givesScalar && nb::cast<int>(output.object().attr("ndim")) == 0 ? output.object()[nb::tuple()] : results();
  }

  nb::object scan(nb::handle first, nb::handle axis) {
    Operand &input = foldedInput(), &output = foldedOutput();
    if (!output.object().is_valid()) make(output, input.shape(), false);
    if (output.shape() != input.shape()) {
      raiseValueError("{} has shape {}, but a scan needs that of its input, {}", output.parameter().subject,
                      output.shapeText(), input.shapeText());
    }
    if (!axis.is_none())
      for (Operand* operand : {&input, &output}) moveLast(*operand, axis);
    const Array start = first.is_none() ? Array() : firstElement(nb::borrow(first), input);
    const auto bytes = start.is_valid() ? std::optional<binding::HostData>(start.bytes()) : std::nullopt;
    const unsigned length = axis.is_none() ? 0 : input.shape().back();
    if (countOf(input.shape()) != 0)
      run(input.shape(), [&](Arguments arguments) { kernel_.bound().scan(arguments, bytes, length); });
    return results();
  }

private:
  using Arguments = std::span<const binding::Argument>;

  Operand& foldedInput() { return *std::ranges::find(operands_, Role::Input, &Operand::role); }
  Operand& foldedOutput() { return *std::ranges::find_if(operands_, signature::isReductionResult, &Operand::role); }

  static bool isOnDevice(const Operand& operand) { return operand.device().has_value(); }
  bool givesStreams() const { return std::ranges::any_of(operands_, isOnDevice); }

  Device chooseDevice() const {
    const auto* first = std::ranges::find_if(operands_, isOnDevice);
    if (first == operands_.end()) return Device::current();
    const Device device = *first->device();
    for (const Operand& other : operands_) {
      if (other.device().value_or(device) != device) {
        raiseValueError("{} is on {}, but '{}' is on {}", other.parameter().subject, other.device()->info().name,
                        first->parameter().name.c_str(), device.info().name);
      }
    }
    return device;
  }

  void make(Operand& output, const Shape& shape, bool isCleared) {
    // As in NumPy, a result is laid out like the inputs.
    const auto isInFortranOrder = [&](const Operand& input) {
      return input.role() == Role::Input && input.isInFortranOrder();
    };
    const bool inFortranOrder = device_.info().wrapsHostMemory && !kernel_.signature().isReduction &&
                                std::ranges::any_of(operands_, isInFortranOrder);
    givesStreams() ? output.makeStream(shape, device_) : output.makeArray(shape, isCleared, inFortranOrder);
    showLikeInputs(output);
  }

  /// Pairs that are made from complex numbers are complex numbers.
  void showLikeInputs(Operand& output) const {
    const auto givesComplex = [](const Operand& input) {
      return input.isComplex() && !signature::isHostData(input.role());
    };
    if (output.parameter().type->mayBeComplex() && std::ranges::any_of(operands_, givesComplex)) output.showAsComplex();
  }

  void setRanks(const Shape& threads) {
    const unsigned threadRank = device_.rankFor(threads);
    for (Operand& operand : operands_) {
      if (signature::isHostData(operand.role())) continue;
      operand.setRank(isElementwise(operand.parameter()) ? threadRank : operand.parameter().extents.size());
    }
  }

  Lease::Needs lookUp() {
    Lease::Needs needs;
    for (Operand& operand : operands_)
      if (!signature::isHostData(operand.role())) operand.lookUp(needs);
    return needs;
  }

  void place() {
    for (Operand& operand : operands_)
      if (!signature::isHostData(operand.role())) operand.place(device_, operands_);
    for (const Operand& output : operands_) {
      if (!output.parameter().isWritten()) continue;
      for (Operand& other : operands_)
        if (&other != &output) other.separateFrom(output);
    }
  }

  void run(const Shape& threads, auto launch, std::span<const nb::slice> box = {}) {
    setRanks(threads);
    const Lease lease([this] { return lookUp(); });
    place();
    // Work on streams alone may be left to the device, or be fused with later calls.
    const bool waits = std::ranges::any_of(operands_, &Operand::isExposed);
    const auto work = [&] {
      llvm::SmallVector<binding::Argument, usualParameters> arguments;
      for (Operand& operand : operands_) operand.send(device_);
      for (const Operand& operand : operands_) arguments.append(operand.parameter().isVout ? 2 : 1, operand.argument());
      launch(arguments);
      for (const Operand& operand : operands_) operand.receive(waits);
    };
    StreamErrors errors;
    try {
      runWithoutGil(work);
    } catch (const nb::python_error&) {
      // After Ctrl-C a stream keeps its error, but an array's would only be printed as unchecked.
      for (const Operand& operand : operands_)
        if (operand.usesHostMemory()) operand.collectErrors(errors);
      throw;
    }
    for (const Operand& operand : operands_) operand.collectErrors(errors);
    errors.report();
    for (const Operand& operand : operands_) operand.writeBack(device_, box);
  }

  nb::object results() {
    const bool asStreams = givesStreams();
    llvm::SmallVector<nb::handle, usualParameters> outputs;
    for (Operand& operand : operands_) {
      if (operand.parameter().isVout) {
        operand.adoptPushed(device_, asStreams);
        showLikeInputs(operand);
      }
      if (operand.parameter().isWritten()) outputs.push_back(operand.object());
    }
    if (outputs.size() == 1) return nb::borrow(outputs[0]);
    nb::list all;
    for (const nb::handle output : outputs) all.append(output);
    return nb::tuple(all);
  }

  const Kernel& kernel_;
  BorrowedTensors tensors_;
  Operands operands_;
  Device device_;
};

}  // namespace

nb::object call(const Kernel& kernel, const Selection& selection, const nb::tuple& positional, nb::handle named) {
  if (!kernel.signature().isReduction) return Call(kernel, bindArguments(kernel, positional, named)).map(selection);
  const auto [axis, rest] = takeAxis(kernel, named);
  return Call(kernel, bindArguments(kernel, positional, rest)).reduce(axis);
}

nb::object scan(const Kernel& kernel, nb::handle first, const nb::tuple& positional, nb::handle named) {
  if (!kernel.signature().isReduction)
    raiseTypeError("{}() is no reduction, so it has no scan", kernel.signature().name);
  const auto [axis, rest] = takeAxis(kernel, named);
  return Call(kernel, bindArguments(kernel, positional, rest)).scan(first, axis);
}

}  // namespace brcc::python
