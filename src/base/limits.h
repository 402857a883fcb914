#pragma once

#include <cstddef>

// What one caller may ask of the hub. docs/limits.md lists the same figures.
namespace weir::limits {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

inline constexpr std::size_t kHeaderBytes = 60 * kKiB;
inline constexpr std::size_t kBodyBytes = 64 * kMiB;
inline constexpr std::size_t kInflatedBodyBytes = 192 * kMiB;
// Bodies that hold a definition or a selection rather than events.
inline constexpr std::size_t kDefinitionBodyBytes = 32 * kMiB;
inline constexpr std::size_t kAnonymousBodyBytes = 16 * kKiB;
inline constexpr std::size_t kConnections = 1024;

// One write in memory: eight bytes for each column of each event, and its text.
inline constexpr std::size_t kBatchBytes = 256 * kMiB;

inline constexpr std::size_t kNewStreamsPerWrite = 1'000'000;

inline constexpr std::size_t kIdCharacters = 250;
inline constexpr std::size_t kKeyProperties = 3;
inline constexpr std::size_t kTypeDepth = 16;
inline constexpr std::size_t kTypeProperties = 10'000;
inline constexpr std::size_t kValueDepth = 64;

inline constexpr std::size_t kAccessEntries = 1'000;
inline constexpr std::size_t kQueryBytes = 64 * kKiB;
inline constexpr std::size_t kQueryDepth = 64;

inline constexpr std::size_t kSignups = 10'000;
inline constexpr std::size_t kSignupResources = 1'000'000;

}  // namespace weir::limits
