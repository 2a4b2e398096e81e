#include "table/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <tuple>

#include "architope/error.h"

namespace architope::table_detail {
namespace {

// A file with no name vanishes even if the process is killed. Not every file system has them.
int open_nameless([[maybe_unused]] const std::filesystem::path& folder) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

}  // namespace

bool written_in_place(const std::filesystem::path& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.parent_path() == "/dev/fd" || std::filesystem::is_other(path, ignored);
}

Output::Output(const std::filesystem::path& path)
    : name_(path == "-" ? "standard output" : path.string()) {
  if (written_in_place(path)) {
    std::fflush(stdout);
    descriptor_ =
        path == "-" ? ::dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    require(descriptor_ >= 0);
    return;
  }
  // Resolved, so that a symbolic link stays one.
  std::error_code error;
  target_ = std::filesystem::absolute(path, error);
  if (!error) target_ = std::filesystem::weakly_canonical(target_, error);
  errno = error.value();
  require(!error);
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  if (replaces && S_ISDIR(old.st_mode)) {
    throw DataError(fmt::format("Cannot write {}: it is a folder. Name a file.", name_));
  }
  require(!replaces || ::access(target_.c_str(), W_OK) == 0);
  temporary_ = target_.parent_path() / fmt::format(".architope-{:08x}.tmp", std::random_device{}());
  descriptor_ = open_nameless(target_.parent_path());
  nameless_ = descriptor_ >= 0;
  if (!nameless_) {
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  require(descriptor_ >= 0);
  if (!replaces) return;
  // Only root may give a file away, but its owner may keep the group.
  if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0)
    std::ignore = ::fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
  ::fchmod(descriptor_, old.st_mode & 0777);
}

Output::~Output() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty() && !nameless_) ::unlink(temporary_.c_str());
}

void Output::require(bool succeeded) const {
  if (!succeeded) throw DataError(fmt::format("Cannot write {}: {}.", name_, std::strerror(errno)));
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    require(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void Output::commit() {
  if (temporary_.empty()) return;
  require(::fsync(descriptor_) == 0);
  if (nameless_) {
    const auto self = fmt::format("/proc/self/fd/{}", descriptor_);
    require(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    nameless_ = false;
  }
  require(::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  // The new name survives a power cut only once its folder is synced, where that is possible.
  if (const int folder = ::open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    ::fsync(folder);
    ::close(folder);
  }
}

}  // namespace architope::table_detail
