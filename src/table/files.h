#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace architope {

/// The whole file. Failure is a DataError that names the file and the system's reason.
std::string read_file(const std::filesystem::path& path);

/// Writes a temporary file beside `path`, syncs it and renames it. Failure is a DataError, and
/// leaves the old file.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws now what `write_file` would throw later: no such folder, a folder in the way, no right.
void check_writable(const std::filesystem::path& path);

/// A UsageError if `output` is the same file as `input`, under whatever name.
void refuse_overwrite(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace architope
