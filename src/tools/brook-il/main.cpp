#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <vector>

#include "core/system/system.h"
#include "tools/brook-il/commands.h"

namespace {

constexpr std::string_view usage = R"(Usage: brook-il COMMAND [ARGUMENT...]

Commands:
  check FILE.il...            Validate shaders; with --target r700 or evergreen, for that family of Radeons
  run FILE.il BINDING...      Run a shader, and print its outputs, g[] and UAVs
  translate FILE.il [TYPE]    Print the OpenCL C of a shader whose streams all have TYPE; by default, float4
  devices                     List the devices of each engine

A binding is NAME=TYPE[@WIDTH[xHEIGHT]][:VALUE,...]
  NAME    i0, o0, cb0, uav0 and so on, or g. Naming a cb again adds slots to it
  TYPE    float, int, uint, short, ushort, char or uchar, each with 1 to 4 lanes; double, double2

Options of run:
  --load NAME=FILE            Take the values from a file: raw bytes if it ends in .bin, else text
  --save NAME=FILE            Write the values to a file, likewise, instead of printing them
  --domain WIDTH[xHEIGHT]     The threads to run; by default, one for each element of the first output, g or UAV
  --engine ENGINE             cpu, cuda, opencl or check; by default, what BRT_RUNTIME selects
  --count                     Run on check, and print the number of instructions executed

Example:
  brook-il run scale.il i0=float:1,2,3,4 cb0=float:0.5 o0=float@4
)";

int dispatch(brcc::tool::Arguments arguments) {
  using namespace brcc::tool;
  if (arguments.empty()) throw std::runtime_error("no command given; see brook-il --help");
  const std::string_view command = arguments[0];
  if (command == "check") return check(arguments.subspan(1));
  if (command == "run") return run(arguments.subspan(1));
  if (command == "translate") return translate(arguments.subspan(1));
  if (command == "devices") return listDevices(arguments.subspan(1));
  if (command == "--help" || command == "-h") {
    fmt::print("{}", usage);
  } else if (command == "--version") {
    fmt::print("brook-il {}\n", BROOK_VERSION);
  } else {
    throw std::runtime_error(fmt::format("unknown command '{}'; see brook-il --help", command));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments = brcc::system::argumentsOf(argc, argv);
    const int status = dispatch(std::vector<std::string_view>(arguments.begin(), arguments.end()));
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "brook-il: error: %s\n", error.what());
    return 1;
  }
}
