// OpenCL's C API with ownership and errors.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/device/fork.h"

namespace brcc::opencl {

/// Throws `device::Error` with "cannot `action`" and the cause, unless `status` is success.
void check(cl_int status, std::string_view action);

/// The one status that is not checked: a handle that cannot be released is a leak, and nobody's error.
template <class Handle, auto release>
struct Releaser {
  void operator()(Handle handle) const {
    if (!device::ForkDelay::isInChild()) release(handle);
  }
};
template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, release>>;

using Context = Owned<cl_context, clReleaseContext>;
using CommandQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using ProgramObject = Owned<cl_program, clReleaseProgram>;
using KernelObject = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;
using MemoryObject = Owned<cl_mem, clReleaseMemObject>;

/// Calls one of the functions whose last argument receives the status.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto result = function(arguments..., &status);
  check(status, action);
  return result;
}

/// Calls one of the functions whose last arguments are a list of events to wait for, and the event that they make.
template <class Enqueue, class... Arguments>
Event enqueue(std::string_view action, Enqueue function, Arguments... arguments) {
  cl_event event = nullptr;
  check(function(arguments..., 0, nullptr, &event), action);
  return Event(event);
}

/// Calls one of the `clGet...Info` functions.
template <class T, class Get, class... Arguments>
T query(Get function, Arguments... arguments) {
  constexpr std::string_view action = "query the driver";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), action);
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr), action);
    value.resize(std::char_traits<char>::length(value.c_str()));
  } else {
    check(function(arguments..., sizeof value, &value, nullptr), action);
  }
  return value;
}

}  // namespace brcc::opencl
