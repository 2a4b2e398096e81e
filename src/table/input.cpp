#include "table/input.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "architope/error.h"

namespace architope::table_detail {

namespace {

/// As `tmpfile`, which takes no notice of TMPDIR.
std::FILE* temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string name =
      fmt::format("{}/architope-XXXXXX", folder != nullptr && *folder != 0 ? folder : "/tmp");
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) return nullptr;
  ::unlink(name.c_str());
  return ::fdopen(descriptor, "w+b");
}

}  // namespace

Input::Input(const std::filesystem::path& path)
    : name_(input_name(path)),
      head_(8, '\0'),
      file_(path == "-" ? ::fdopen(::dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"),
            [](std::FILE* file) { return std::fclose(file); }) {
  require(file_ != nullptr);
  head_.resize(std::fread(head_.data(), 1, head_.size(), file_.get()));
  require(!std::ferror(file_.get()));
  std::error_code ignored;
  seekable_ = path != "-" && std::filesystem::is_regular_file(path, ignored);
}

void Input::require(bool succeeded) const {
  if (succeeded) return;
  throw DataError(
      fmt::format("Cannot read {}: {}.", name_,
                  errno == EISDIR ? "it is a folder. Name one file" : std::strerror(errno)));
}

std::size_t Input::read(char* out, std::size_t size) {
  auto count = position_ < head_.size() ? head_.copy(out, size, position_) : 0;
  count += std::fread(out + count, 1, size - count, file_.get());
  require(!std::ferror(file_.get()));
  position_ += count;
  return count;
}

std::string Input::read_rest() {
  std::string bytes, chunk(1 << 16, '\0');
  while (const auto count = read(chunk.data(), chunk.size())) bytes.append(chunk, 0, count);
  return bytes;
}

void Input::rewind() {
  if (!seekable_) {
    File copy(temporary_file(), file_.get_deleter());
    bool copied = copy != nullptr;
    std::string chunk(1 << 16, '\0');
    for (std::size_t count = 0; copied && (count = read(chunk.data(), chunk.size())) > 0;) {
      copied = std::fwrite(chunk.data(), 1, count, copy.get()) == count;
    }
    if (!copied || std::fflush(copy.get()) != 0) {
      throw DataError(
          fmt::format("Cannot copy {} to a temporary file: {}. Name a file instead, or set TMPDIR.",
                      name_, std::strerror(errno)));
    }
    file_ = std::move(copy);
    seekable_ = true;
  }
  require(std::fseek(file_.get(), head_.size(), SEEK_SET) == 0);
  position_ = 0;
}

std::shared_ptr<arrow::io::RandomAccessFile> Input::random_access() {
  rewind();
  return checked(arrow::io::ReadableFile::Open(::dup(::fileno(file_.get()))), name_);
}

arrow::Result<std::int64_t> Input::Read(std::int64_t size, void* out) {
  return static_cast<std::int64_t>(read(static_cast<char*>(out), size));
}

arrow::Result<std::shared_ptr<arrow::Buffer>> Input::Read(std::int64_t size) {
  ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
  ARROW_RETURN_NOT_OK(buffer->Resize(read(buffer->mutable_data_as<char>(), size)));
  return buffer;
}

void check(const arrow::Status& status, std::string_view name) {
  if (status.ok()) return;
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  throw DataError(
      fmt::format("Cannot read {}, which may be cut short or corrupt: {}", name, status.message()));
}

}  // namespace architope::table_detail
