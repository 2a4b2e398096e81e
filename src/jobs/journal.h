#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace architope {

/// An append-only file of finished jobs. A record that a crash cut short is dropped on opening.
/// Calls must not overlap.
class Journal {
 public:
  /// Opens or creates the file, and locks it against a second run.
  explicit Journal(std::filesystem::path path);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  [[nodiscard]] std::optional<std::string> find(std::uint64_t key) const;
  void append(std::uint64_t key, std::string_view bytes);
  /// Removes the file, once the run's outputs are safe.
  void discard();

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int file_;
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, std::uint64_t> offsets_;
};

}  // namespace architope
