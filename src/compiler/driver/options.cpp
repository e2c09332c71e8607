#include "compiler/driver/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace brcc::driver {

const std::string_view helpText = R"(usage: brcc [options] file.br

Compiles Brook+ kernels to AMD IL, and writes PREFIX.h, PREFIX.cpp and PREFIX_gpu.h.

Output
  -o PREFIX         where to write; by default the input's path without its suffix
  --force           replace a header or source of that name even if no brcc wrote it
  -k                also write each shader to PREFIX_<kernel>[_pass<N>][_addr].il
  -r                leave out address translation (long 1D, 3D and 4D streams)
  -p cpu            also write the kernels as C++, for BRT_RUNTIME=source; -p cal is the default
  -e                declare the file's host functions extern "C" in PREFIX.h
  -s                embed the IL as a list of chars instead of a string
  -l, -n l          write #line directives (the default), or do not
  -MD               write a depfile, PREFIX.d
  -MF FILE          name the depfile
  -MT TARGET        write one, and name its target; by default PREFIX.cpp
  --emit=STAGE      print tokens, ast, ir or il, and write nothing; -E is --emit=tokens

Preprocessor
  -D NAME[=VALUE]   define a macro, for the kernels and the host code
  -I DIR, -i DIR    look for included files there
  -pp               accepted; kernels are always preprocessed

Language
  --dialect=NAME    amd (the default), or stanford: kernels are functions over brook::stream, only PREFIX.cpp is
                    written, and -p, -f, -a, -w, -A, -N, -S, -t and -y are as in Stanford's compiler
  --multiply=RULE   ieee (amd's default), or legacy (stanford's): 0 times infinity or NaN is 0
  -a                as AMD's lenient mode: 1.0 is always a double, and conversions give no warning
  -c                make sized arrays gathers instead of constant arrays
  -w LEVEL          0: no warnings; 1: none about conversions; 2 or 3: all (the default)
  -x                make warnings errors
  --target=GPU      r700 or evergreen: use only its forms of IL, and reject kernels that need more. By default, kernels
                    get those of r700, and a warning if they need evergreen

Optimisation
  -O0               do not optimise; -O1, -O2 and -O3 all mean the default
  --fast-math       fuse multiplies with adds, regroup constants, and take rougher pow, exp, log, fmod and round

Other
  -v                report progress
  -f, -b            print the tokens, or the syntax tree, on the way
  --verify-ir       check the IR after every pass
  --color=WHEN      auto, always or never
  --diagnostics=FORM
                    gnu, as file:1:2, or msvc, as file(1,2), which is the default on Windows
  -h, --help        show this text
  --version         show the version
)";

namespace {

class CommandLine {
public:
  explicit CommandLine(std::span<const std::string_view> arguments) : arguments_(arguments) {
    if (llvm::sys::path::is_style_windows(llvm::sys::path::Style::native)) options_.positions = PositionForm::Msvc;
  }

  Options parse() && {
    // The dialect decides what the other flags mean, wherever it stands.
    for (llvm::StringRef argument : std::span(arguments_.begin(), std::ranges::find(arguments_, "--"))) {
      if (argument.consume_front("--dialect="))
        setDialect(static_cast<Dialect>(choose("--dialect", argument, {"amd", "stanford"})));
    }
    bool hasFlags = true;
    while (!arguments_.empty()) {
      const llvm::StringRef argument = next();
      if (hasFlags && argument == "--") {
        hasFlags = false;
      } else if (hasFlags && argument.starts_with("-") && argument != "-") {
        if (!longFlag(argument)) cluster(argument.drop_front());
      } else if (options_.input.empty()) {
        options_.input = argument;
      } else {
        throw Failure(
            fmt::format("one file at a time, but both '{}' and '{}' are given", options_.input, argument.str()));
      }
    }
    if (options_.action < Action::ShowHelp) finish();
    return std::move(options_);
  }

private:
  std::string_view next() { return std::exchange(arguments_, arguments_.subspan(1))[0]; }

  std::string valueOf(std::string_view flag, std::string_view joined) {
    const std::string_view value = joined.empty() && !arguments_.empty() ? next() : joined;
    if (value.empty()) throw Failure(fmt::format("'{}' needs a value", flag));
    return std::string(value);
  }

  /// The position of `value` among the choices.
  static std::size_t choose(std::string_view flag, std::string_view value,
                            std::initializer_list<std::string_view> choices) {
    const auto* found = std::ranges::find(choices, value);
    if (found == choices.end())
      throw Failure(fmt::format("'{}' takes one of {}, not '{}'", flag, llvm::join(choices, ", "), value));
    return found - choices.begin();
  }

  void setDialect(Dialect dialect) {
    options_.language.dialect = options_.stubs.dialect = dialect;
    options_.language.zeroWins = dialect == Dialect::Stanford;
    options_.language.hasConstantArrays = dialect != Dialect::Stanford;
  }
  bool isStanford() const { return options_.language.dialect == Dialect::Stanford; }

  /// Most choose among graphics back ends and their limits. Our one form of shader serves them all.
  bool stanfordFlagWithValue(const std::string& flag, std::string_view joined) {
    if (std::string_view("afpw").find(flag[1]) == std::string_view::npos) return false;
    const std::string value = valueOf(flag, joined);
    if (flag == "-f") choose(flag, value, {"cgc", "fxc", "default"});
    if (flag == "-p") {
      options_.stubs.hasSourceKernels |= choose(flag, value,
                                                {"cpu", "cpumt", "arb", "ps20", "ps2a", "ps2b", "ps30", "fp30", "fp40",
                                                 "glsl", "gles", "ctm", "cal"}) == 0;
    }
    return true;
  }

  bool longFlag(llvm::StringRef flag) {
    if (flag == "--help" || flag == "--version") {
      options_.action = flag == "--help" ? Action::ShowHelp : Action::ShowVersion;
    } else if (flag == "--fast-math") {
      options_.language.fastMath = true;
    } else if (flag.consume_front("--emit=")) {
      constexpr std::array actions{Action::ShowTokens, Action::ShowAst, Action::ShowIr, Action::ShowIl};
      options_.action = actions[choose("--emit", flag, {"tokens", "ast", "ir", "il"})];
    } else if (flag.consume_front("--multiply=")) {
      options_.language.zeroWins = choose("--multiply", flag, {"ieee", "legacy"}) == 1;
    } else if (flag.starts_with("--dialect=")) {
      return true;
    } else if (flag == "--force") {
      options_.replacesAnyFile = true;
    } else if (flag == "--verify-ir") {
      options_.verifiesIr = true;
    } else if (flag.consume_front("--target=")) {
      options_.language.target = static_cast<Target>(choose("--target", flag, {"r700", "evergreen"}));
    } else if (flag.consume_front("--color=")) {
      options_.colour = std::array<std::optional<bool>, 3>{std::nullopt, true,
                                                           false}[choose("--color", flag, {"auto", "always", "never"})];
    } else if (flag.consume_front("--diagnostics=")) {
      options_.positions = static_cast<PositionForm>(choose("--diagnostics", flag, {"gnu", "msvc"}));
    } else if (flag == "-MD") {
      wantsDepfile_ = true;
    } else if (flag.consume_front("-MF")) {
      options_.depfile = valueOf("-MF", flag);
    } else if (flag.consume_front("-MT")) {
      options_.depfileTarget = valueOf("-MT", flag);
      wantsDepfile_ = true;
    } else if (flag.starts_with("--")) {
      throw Failure(fmt::format("unknown option '{}'; see --help", flag.str()));
    } else {
      return false;
    }
    return true;
  }

  void cluster(std::string_view letters) {
    for (; !letters.empty(); letters.remove_prefix(1)) {
      const std::string flag{'-', letters[0]};
      if (isStanford() && std::string_view("ANSty").find(letters[0]) != std::string_view::npos) continue;
      if (isStanford() && stanfordFlagWithValue(flag, letters.substr(1))) return;
      switch (letters[0]) {
        case 'a': options_.language.isLenient = true; break;
        case 'b': options_.tracesAst = true; break;
        case 'c': options_.language.hasConstantArrays = false; break;
        case 'e': options_.stubs.declaresHostFunctions = true; break;
        case 'f': options_.tracesTokens = true; break;
        case 'h': options_.action = Action::ShowHelp; break;
        case 'k': options_.keepsIl = true; break;
        case 'l': options_.stubs.hasLineDirectives = true; break;
        case 'r': options_.translates = false; break;
        case 's': options_.stubs.writesIlAsChars = true; break;
        case 'v': options_.isVerbose = true; break;
        case 'x': options_.warnings.areErrors = true; break;
        case 'E': options_.action = Action::ShowTokens; break;
        case 'O':
          options_.optimizes = letters.size() == 1 || choose(flag, letters.substr(1), {"0", "1", "2", "3"}) != 0;
          return;
        default:
          if (std::string_view("DIinopw").find(letters[0]) == std::string_view::npos) {
            throw Failure(fmt::format("unknown option '{}'; see --help", flag));
          }
          return withValue(flag, valueOf(flag, letters.substr(1)));
      }
    }
  }

  void withValue(const std::string& flag, const std::string& value) {
    switch (flag[1]) {
      case 'D': return define(value);
      case 'n': options_.stubs.hasLineDirectives = choose(flag, value, {"l"}) != 0; return;
      case 'o':
        if (!options_.prefix.empty()) throw Failure("'-o' is given twice");
        options_.prefix = value;
        return;
      case 'p':
        if (value != "p") options_.stubs.hasSourceKernels |= choose(flag, value, {"cal", "cpu"}) == 1;
        return;
      case 'w': warningLevel_ = choose(flag, value, {"0", "1", "2", "3"}); return;
      default: options_.includeFolders.push_back(value);
    }
  }

  void define(llvm::StringRef definition) {
    const auto [name, value] = definition.split('=');
    const llvm::StringRef identifier = name.take_until([](char c) { return c == '('; });
    const bool isName = !identifier.empty() && !llvm::isDigit(identifier[0]) &&
                        llvm::all_of(identifier, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (!isName || definition.find_first_of("\r\n") != llvm::StringRef::npos || definition.rtrim().ends_with("\\") ||
        definition.contains("/*")) {
      throw Failure("'-D' takes NAME or NAME=VALUE, on one line and without a comment");
    }
    options_.stubs.macros.push_back({name.str(), definition.contains('=') ? value.str() : "1"});
  }

  void finish() {
    namespace path = llvm::sys::path;
    if (options_.input.empty()) throw Failure("no input file; see --help");
    const llvm::StringRef suffix = path::extension(options_.input);
    if (options_.prefix.empty()) options_.prefix = llvm::StringRef(options_.input).drop_back(suffix.size());
    const bool namesFolder = options_.prefix.empty() || path::is_separator(options_.prefix.back());
    options_.stubs.name = namesFolder ? "" : path::filename(options_.prefix).str();
    options_.stubs.isHeaderOnly = suffix == ".brh" || (isStanford() && suffix == ".brhi");
    const llvm::StringRef name = options_.stubs.name;
    if (name.empty() || name.find_first_of("\r\n") != llvm::StringRef::npos) {
      throw Failure("the output prefix needs a file name that an #include can hold, as in '-o folder/name'");
    }
    if (wantsDepfile_ && options_.depfile.empty()) options_.depfile = options_.prefix + ".d";
    options_.warnings.enabled = warningLevel_.value_or(3) > 0;
    options_.warnings.conversions = warningLevel_.value_or(options_.language.isLenient ? 1 : 3) > 1;
  }

  std::span<const std::string_view> arguments_;
  Options options_;
  std::optional<std::size_t> warningLevel_;
  bool wantsDepfile_ = false;
};

}  // namespace

Options parseCommandLine(std::span<const std::string_view> arguments) { return CommandLine(arguments).parse(); }

}  // namespace brcc::driver
