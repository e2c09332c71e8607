// One argument of a call, on its way from a Python object to what the runtime takes, and back.
#pragma once

#include "python/native/kernel.h"
#include "python/native/stream.h"

namespace brcc::python {

class Operand {
public:
  explicit Operand(const Parameter& parameter) : parameter_(&parameter) {}

  const Parameter& parameter() const { return *parameter_; }
  Role role() const { return parameter_->role; }
  /// What the caller gave, or the call made; null until then.
  const nb::object& object() const { return object_; }
  /// Null unless the object is a stream or an array on a GPU.
  const std::optional<Device>& device() const { return device_; }
  /// An array or a stream over the object's elements, with a vector's axis.
  nb::object view() const;
  bool isComplex() const { return isComplex_; }
  /// Of its elements, so without a vector's axis.
  const Shape& shape() const { return shape_; }
  std::string shapeText() const { return toText(parameter_->type->arrayShapeOf(shape_)); }
  bool usesHostMemory() const { return array_.is_valid() && !signature::isHostData(role()); }
  /// Whether the caller can reach its elements without the runtime, so that a call must finish with them.
  bool isExposed() const { return usesHostMemory() || (stream_ != nullptr && stream_->sharedAddress() != nullptr); }
  bool isInFortranOrder() const { return array_.is_valid() && array_.isInFortranOrder(); }

  /// Checks the value's type, and converts it if it must.
  /// `borrowed` is the stream that stands for an array on a GPU, or null.
  void accept(nb::handle value, nb::handle borrowed);
  /// Gives the kernel a view of the object in its place.
  void use(nb::handle value);
  /// For an output that was left out. An array need not be cleared if the kernel writes all of it.
  void makeArray(const Shape& shape, bool isCleared, bool inFortranOrder = false);
  void makeStream(const Shape& shape, Device device);
  /// Of such an output: the caller gets its pairs as complex numbers.
  void showAsComplex();
  /// Gives an input an element for each thread, where the runtime cannot repeat them.
  void expandTo(const Shape& threads);

  void setRank(unsigned rank) { sizes_ = Sizes(shape_, rank); }
  /// Once it has its rank: takes the runtime's stream if that serves as it is, and adds the lease that the call needs.
  void lookUp(Lease::Needs& needs);
  /// Chooses between the object's own elements and a copy.
  void place(Device device, std::span<const Operand> all);
  /// Keeps an input from seeing what the kernel writes, and refuses two outputs in one memory.
  void separateFrom(const Operand& output);

  /// These three need no GIL. All are sent before any gives its argument.
  void send(Device device);
  binding::Argument argument() const;
  void receive(bool waits) const;

  void collectErrors(StreamErrors& errors) const;
  /// After a call that succeeded: gives the caller's object what its stand-in got. Of a stream output that is only the
  /// threads' `box`, since other calls may be writing the rest.
  void writeBack(Device device, std::span<const nb::slice> box) const;
  /// Takes what a `vout` was given for its object.
  void adoptPushed(Device device, bool asStream);

private:
  enum class Route : std::uint8_t {
    Own,      ///< The stream's elements, a constant, or those of `twin_`.
    Wrapped,  ///< The array's memory, which the runtime copies if it must.
    Copied,   ///< A new stream, filled from the array.
  };

  bool acceptNumbers(nb::handle value);
  void acceptArray(nb::handle value);
  void setShape(const Shape& array);
  void moveToHost();
  void moveToCopy();
  bool isCopiedScatter() const;
  brook::StreamData wrapArray(Device device) const;

  const Parameter* parameter_;
  nb::object object_;
  nb::object value_;  ///< What is used of it, unless that is `array_`.
  const Stream* stream_ = nullptr;
  std::optional<Device> device_;
  Shape shape_;
  Array array_;        ///< Null if a stream or `numbers_` is used.
  nb::object target_;  ///< What `array_` or `copy_` stands in for, if it is written.
  nb::object copy_;    ///< Of a stream whose strides the runtime cannot follow.
  std::span<std::byte> bytes_;
  std::optional<Strides> strides_;  ///< Null for a contiguous array.
  std::array<std::byte, 4 * sizeof(double)> numbers_{};
  Route route_ = Route::Own;
  const Operand* twin_ = nullptr;  ///< An output in the same array, whose stream this input shares.
  Sizes sizes_{{}, 1};
  bool keepsContents_ = true;  ///< False for a new array.
  bool isComplex_ = false;
  std::optional<brook::StreamData> data_;
};

}  // namespace brcc::python
