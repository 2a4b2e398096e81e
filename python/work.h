#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <future>
#include <mutex>
#include <thread>

#include "architope/context.h"
#include "base/threads.h"

namespace architope::python {

namespace nb = nanobind;

/// One call into the library, without the GIL. Python is only ever called from the caller's thread.
class Work {
 public:
  /// `listener` has a list of `notes`, and a method `progress(stage, share)`.
  explicit Work(nb::handle listener) : listener_(listener) {
    context_.stop = stop_.get_token();
    context_.note = [this](const std::string& note) {
      const std::scoped_lock lock(mutex_);
      notes_.push_back(note);
    };
    context_.progress = [this](const std::string& stage, double share) {
      const std::scoped_lock lock(mutex_);
      progress_ = {stage, share};
    };
  }

  /// `body` takes a `Context`. It runs here, so nothing can stop it.
  template <class Body>
  auto brief(const Body& body) {
    auto result = [&] {
      const nb::gil_scoped_release released;
      const Call call;
      return body(context_);
    }();
    tell();
    return result;
  }

  /// The same on another thread, while this one shows progress and looks for Ctrl-C.
  template <class Body>
  auto stoppable(const Body& body) {
    auto result = std::async(std::launch::async, [&] {
      const Call call(context_.stop);
      return body(context_);
    });
    const auto is_done = [&] {
      const nb::gil_scoped_release released;
      return result.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
    };
    try {
      for (bool done = false; !done; tell()) {
        done = is_done();
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      }
    } catch (...) {
      stop_.request_stop();
      const nb::gil_scoped_release released;
      result.wait();
      throw;
    }
    return result.get();
  }

 private:
  void tell() {
    std::unique_lock lock(mutex_);
    const std::vector<std::string> notes = std::exchange(notes_, {});
    const auto [stage, share] = progress_;
    lock.unlock();
    for (const std::string& note : notes) listener_.attr("notes").attr("append")(note);
    if (!stage.empty()) listener_.attr("progress")(stage, share);
  }

  nb::handle listener_;
  std::stop_source stop_;
  Context context_;
  std::mutex mutex_;
  std::vector<std::string> notes_;
  std::pair<std::string, double> progress_;
};

}  // namespace architope::python
