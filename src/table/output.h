#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace architope::table_detail {

/// A file that takes the place of `path` on `commit`, and otherwise leaves no trace. Devices, pipes
/// and "-" (standard output) are written in place. Every failure is a DataError.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();
  void write(std::string_view bytes);
  void commit();
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void require(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_, temporary_;  // Empty when writing in place.
  int descriptor_ = -1;
  bool nameless_ = false;
};

/// Whether `path` is a stream or a device, which cannot be replaced by renaming.
bool written_in_place(const std::filesystem::path& path);

}  // namespace architope::table_detail
