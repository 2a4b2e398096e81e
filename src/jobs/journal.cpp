#include "jobs/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "architope/error.h"
#include "base/message.h"
#include "nn/tensors.h"

namespace architope {
namespace {

using Tag = std::array<char, 8>;
constexpr Tag kTag = {'a', 't', 'o', 'p', 'e', 'j', 'o', 'b'};

struct RecordHeader {
  Tag tag = kTag;
  std::uint64_t key = 0, size = 0, checksum = 0;
};

struct Record {
  RecordHeader header;
  std::string bytes;
};

std::optional<Record> read_record(int file, std::uint64_t offset) {
  Record record;
  auto& [header, bytes] = record;
  const std::uint64_t end = lseek(file, 0, SEEK_END);
  if (pread(file, &header, sizeof header, offset) != sizeof header || header.tag != kTag ||
      header.size > end - offset) {
    return {};
  }
  bytes.resize(header.size);
  if (pread(file, bytes.data(), bytes.size(), offset + sizeof header) != std::ssize(bytes) ||
      hash_bytes(bytes, header.key) != header.checksum) {
    return {};
  }
  return record;
}

}  // namespace

Journal::Journal(std::filesystem::path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (file_ < 0) fail("open");
  const bool busy = flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  Tag start = kTag;  // A file that is shorter than the tag need only begin like it.
  if (busy || pread(file_, start.data(), start.size(), 0) < 0 || start != kTag) {
    close(file_);
    throw DataError(
        busy ? message("Another run is using {}. Wait for it, or choose another --out.",
                       path_.string())
             : message("{} is in the way of this run's journal. Move it, or choose another --out.",
                       path_.string()));
  }
  while (const auto record = read_record(file_, end_)) {
    offsets_[record->header.key] = end_;
    end_ += sizeof(RecordHeader) + record->header.size;
  }
}

Journal::~Journal() {
  if (end_ == 0) unlink(path_.c_str());
  close(file_);
}

void Journal::fail(const char* action) const {
  throw DataError(
      fmt::format("Cannot {} {}: {}. Put that right and repeat the command; it goes on "
                  "from the jobs that are finished.",
                  action, path_.string(), std::strerror(errno)));
}

std::optional<std::string> Journal::find(std::uint64_t key) const {
  if (!offsets_.contains(key)) return {};
  auto record = read_record(file_, offsets_.at(key));
  return record ? std::optional(std::move(record->bytes)) : std::nullopt;
}

void Journal::append(std::uint64_t key, std::string_view bytes) {
  const RecordHeader header{kTag, key, bytes.size(), hash_bytes(bytes, key)};
  const auto record =
      std::string(reinterpret_cast<const char*>(&header), sizeof header).append(bytes);
  for (std::size_t done = 0; done < record.size();) {
    const auto written = pwrite(file_, record.data() + done, record.size() - done, end_ + done);
    if (written < 0) fail("write");
    done += written;
  }
  end_ += record.size();
}

void Journal::discard() {
  end_ = 0;
  offsets_.clear();
}

}  // namespace architope
