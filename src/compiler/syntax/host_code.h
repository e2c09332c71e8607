// The text that goes on to the C++ compiler: the source, less what is only for kernels, with its streams rewritten.
//
// Lines keep their numbers. A header that holds Brook+ cannot be included by C++, so its text takes the directive's
// place.
#pragma once

#include <map>

#include "compiler/syntax/host_streams.h"

namespace brcc::syntax {

class HostCode {
public:
  HostCode(const Outline& outline, Dialect dialect, const SourceManager& sources, Diagnostics& diagnostics);

  const HostStreams& streams() const { return streams_; }

  struct Helper {
    const Item* item;
    bool isBrook;                  ///< C++ could not compile it, so it must go even from a header.
    bool isSpareOverload = false;  ///< What host code calls by its name is another function.
  };
  /// Leaves out those that host code does not use.
  void removeIfUnused(std::span<const Helper> helpers);

  /// Makes a type's item the business of the generated header. If the item is in an ordinary header, the result is the
  /// `#include` that the generated header must have; otherwise it is empty, and that header must define the type.
  std::string moveToHeader(const Item& item);

  /// Puts one line of C++ where a kernel stood.
  void replace(const Item& kernel, std::string_view text);
  /// Adds whole lines after an item, or after the `#include` that brings it.
  void append(const Item& item, std::string lines);

  /// Whether the item is in the text that we write, and not in a header that C++ reads for itself.
  bool isOwned(const Item& item) const { return isInlined_[inclusionOf(item.range().begin)]; }
  bool isKept(const Item& item) const { return isOwned(item) && !removed_.contains(rangeOf(item).begin); }

  std::string text(bool withLineDirectives) const;

  std::size_t inclusionOf(Location location) const;

private:
  /// In its file, with the whole of any macro that makes it.
  Range rangeOf(const Item& item) const;
  void remove(const Item& item, bool isBrook);
  std::vector<Tokens> keptParts(const Inclusion& inclusion) const;
  /// The directive in our text by which C++ reads a header.
  Range directiveBringing(std::size_t inclusion) const;
  void markInlined(std::size_t inclusion);
  void write(std::size_t inclusion, bool withLineDirectives, std::string& output) const;
  std::string remainsOf(std::size_t inclusion, Range removed) const;

  const Outline& outline_;
  const std::deque<Inclusion>& inclusions_;
  const SourceManager& sources_;
  HostStreams streams_;
  std::vector<bool> isInlined_;
  std::map<Location, Location> removed_;          ///< From begin to end.
  std::map<Location, std::string> replacements_;  ///< Of what is removed.
  std::vector<Edit> additions_;
};

}  // namespace brcc::syntax
