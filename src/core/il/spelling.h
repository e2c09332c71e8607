// The words of IL text that both the printer and the reader need. Each table is indexed by its enumeration.
#pragma once

#include <array>
#include <string_view>

namespace brcc::il::spelling {

using namespace std::string_view_literals;

inline constexpr std::array files = {""sv,        "r"sv,         "l"sv,     "cb"sv,        "g"sv,
                                     "x"sv,       "o"sv,         "v"sv,     "vWinCoord"sv, "vObjIndex"sv,
                                     "vTid"sv,    "vTGroupid"sv, "vaTid"sv, "vTidInGrp"sv, "vThreadGrpId"sv,
                                     "vAbsTid"sv, "mem"sv};
inline constexpr std::string_view lanes = "xyzw01";
inline constexpr std::array relations = {"eq"sv, "ne"sv, "lt"sv, "le"sv, "gt"sv, "ge"sv};
inline constexpr std::array zeroOps = {"infinity"sv, "inf_else_max"sv, "fltmax"sv, "zero"sv};
inline constexpr std::array atomics = {"add"sv, "sub"sv, "rsub"sv, "min"sv,  "max"sv, "umin"sv, "umax"sv,
                                       "and"sv, "or"sv,  "xor"sv,  "xchg"sv, "inc"sv, "dec"sv};
inline constexpr std::array coordinates = {"unknown"sv, "normalized"sv, "unnormalized"sv};
/// Indexed by the log of the bytes.
inline constexpr std::array sizes = {"byte"sv, "short"sv, "dword"sv};
/// Indexed by `Destination::scale` + 3.
inline constexpr std::array scales = {"_d8"sv, "_d4"sv, "_d2"sv, ""sv, "_x2"sv, "_x4"sv, "_x8"sv};
/// Indexed by the bit's number in `FenceFlag`.
inline constexpr std::array fenceFlags = {"_threads"sv,        "_lds"sv,          "_memory"sv, "_sr"sv,
                                          "_mem_write_only"sv, "_mem_read_only"sv};
inline constexpr std::string_view neighborExchange = "_neighborExch";

/// AMD's tokens have four bits for the number in `dcl_uav`, and more for that in `dcl_typed_uav`.
inline constexpr unsigned shortUavNumbers = 16;

inline constexpr std::string_view gatherMark = "gather index";
inline constexpr std::string_view noLockstepMark = "no lockstep: threads exchange values only across barriers";

}  // namespace brcc::il::spelling
