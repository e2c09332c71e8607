// What the runtime is told of a kernel: its shaders, and which argument sits in each of their slots.
//
// The stub writer prints a descriptor as calls of the builders in brook/KernelDesc.h, which make the same value again.
// Python hands it to the runtime as it is.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/signature/signature.h"

namespace brcc::signature {

struct FieldBinding {
  int argument;  ///< It counts pushes.
  unsigned field;
  bool isRandomAccess = false;
};

struct UavBinding : FieldBinding {
  unsigned rank;   ///< As the kernel declares the scatter; 0 for an input or output stream.
  unsigned parts;  ///< The elements of the UAV that one of the stream is cut into.
};

struct ConstantBinding {
  int argument;
  Usage usage;
};

struct PassDescriptor {
  std::string name, il;
  std::vector<FieldBinding> inputs, outputs, scatters;
  std::vector<UavBinding> uavs;
  std::vector<ConstantBinding> constants;
  std::vector<int> constantArrays;
  bool isCompute = false;
  std::optional<std::array<std::uint32_t, 4>> groupBox;
  bool hasExactDomain = false;  ///< The last two arguments are the domain, and the shader keeps to it.
  bool tallies = false;
  bool pushesAtMostOnce = false;
};

struct TechniqueDescriptor {
  Form form = Form::Plain;
  std::uint32_t roundLength = 0;
  std::vector<PassDescriptor> passes;
};

/// What holds whichever technique runs.
struct KernelFacts {
  std::vector<std::string> argumentNames;
  Messages messages;
  bool runsOverInput = false;
  bool indexesByFloats = false;
  Order order = Order::Kept;
  std::vector<std::array<std::uint32_t, 4>> identity;  ///< Of a reduction, by field; empty if it is not known.
  std::vector<int> planeGathers;                       ///< The arguments that are declared as gathers of rank 2.
};

struct Descriptor {
  KernelFacts facts;
  Part part = Part::Whole;
  std::vector<TechniqueDescriptor> techniques;
  std::vector<Descriptor> parts;
};

Descriptor descriptorOf(const CompiledKernel& kernel);

}  // namespace brcc::signature
