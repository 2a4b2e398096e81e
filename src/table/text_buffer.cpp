#include "table/text_buffer.h"

#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>

#include "architope/error.h"
#include "base/message.h"
#include "base/names.h"
#include "table/cells.h"

namespace architope::table_detail {
namespace {

bool is_utf8_text(std::string_view text) {
  return text.find('\0') == text.npos && arrow::util::ValidateUTF8(text);
}

/// Python's and R's spellings, such as utf8, utf-8-sig and latin-1, as iconv knows them.
std::string iconv_name(const std::string& encoding) {
  std::string key = name_key(encoding);
  std::erase_if(key, [](char c) { return c == '-' || c == '_'; });
  if (key == "utf8sig" || key == "utf8bom") return "UTF-8";
  return key.starts_with("utf")     ? "UTF-" + key.substr(3)
         : key.starts_with("latin") ? key
                                    : encoding;
}

}  // namespace

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = 0;
  for (const char end : {'\n', '\r'}) {
    for (auto at = text.find(end); at != text.npos; at = text.find(end, at + 1)) {
      count += !text.substr(at).starts_with("\r\n");
    }
  }
  return count;
}

TextBuffer::TextBuffer(const std::shared_ptr<Input>& input, const std::string& encoding)
    : file_(input->name()), encoding_(encoding), stream_(input) {
  arrow::util::InitializeUTF8();
  if (input->starts_with("\x1F\x8B")) {
    static const auto gzip = checked(arrow::util::Codec::Create(arrow::Compression::GZIP), file_);
    stream_ = checked(arrow::io::CompressedInputStream::Make(gzip.get(), input), file_);
  }
  if (!encoding.empty()) {
    auto* converter = iconv_open("UTF-8", iconv_name(encoding).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw UsageError(
          message("--encoding {} is not known. Usual names are latin1, windows-1252 and utf-16.",
                  quote(encoding)));
    }
    converter_.reset(converter, [](void* open) { iconv_close(static_cast<iconv_t>(open)); });
  }
  append_chunk();
  if (text_.starts_with("\uFEFF")) text_.erase(0, 3);
}

void TextBuffer::append_chunk() {
  constexpr std::size_t kChunk = 1 << 16;
  auto& bytes = converter_ ? undecoded_ : text_;
  const auto held = bytes.size();
  bytes.resize(held + kChunk);
  bytes.resize(held + checked(stream_->Read(kChunk, bytes.data() + held), file_));
  ended_ = bytes.size() == held;
  if (converter_) {
    std::size_t left = undecoded_.size(), room = 4 * left + 16;
    text_.resize(text_.size() + room);
    char *from = undecoded_.data(), *to = text_.data() + text_.size() - room;
    const auto result = iconv(static_cast<iconv_t>(converter_.get()), &from, &left, &to, &room);
    // Short of the end, a character may be cut in two by the chunk.
    const bool invalid = result == static_cast<std::size_t>(-1) && (errno == EILSEQ || ended_);
    // Some encodings hold a letter back, in case an accent follows.
    if (ended_) iconv(static_cast<iconv_t>(converter_.get()), nullptr, nullptr, &to, &room);
    text_.resize(text_.size() - room);
    if (invalid) refuse_encoding(text_.size());
    undecoded_.erase(0, undecoded_.size() - left);
  }
  if (ended_ && !text_.empty() && !text_.ends_with('\n')) text_ += '\n';
}

std::string_view TextBuffer::lines() {
  while (!ended_ && text_.size() < kMaxRowBytes + 2) append_chunk();
  std::string_view text = text_;
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be in the next chunk.
  text = text.substr(0, text.find_last_of("\r\n") + 1);
  if (text.empty() && !text_.empty()) refuse_row();
  if (!is_utf8_text(text)) {
    for (std::size_t at = 0, end = 0;; at = end) {
      end = text.find_first_of("\r\n", at) + 1;
      if (!is_utf8_text(text.substr(at, end - at))) refuse_encoding(at);
    }
  }
  return text;
}

void TextBuffer::skip(std::size_t bytes) {
  line_ += count_line_ends(std::string_view(text_).substr(0, bytes));
  text_.erase(0, bytes);
}

void TextBuffer::refuse_row() const {
  throw DataError(fmt::format(
      "{}, line {}: {}", file_, line_,
      ended_
          ? "a quote opens here and never closes. Close it, or remove it."
          : fmt::format("the row is longer than the limit of {} MiB. Look for an unclosed quote.",
                        kMaxRowBytes >> 20)));
}

void TextBuffer::refuse_encoding(std::size_t offset) const {
  throw DataError(message(
      "{}, line {}: this is not {} text. Name the file's encoding with --encoding, such as latin1, "
      "windows-1252 or utf-16.",
      file_, line_ + count_line_ends(std::string_view(text_).substr(0, offset)),
      encoding_.empty() ? "UTF-8" : encoding_));
}

}  // namespace architope::table_detail
