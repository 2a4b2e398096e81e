#include <ATen/Parallel.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <csignal>

#include "base/names.h"
#include "cli/commands.h"

namespace architope::cli {
namespace {

const std::array kCommands = {&kFit,     &kCompare, &kRefit,     &kPredict, &kEvaluate,
                              &kInspect, &kExport,  &kConstruct, &kGenerate};

std::string overview() {
  std::string text = "Learns from tables whose rows follow different laws in different places.\n\n";
  for (const Command* command : kCommands) {
    text += fmt::format("  {:<10} {}\n{:13}architope {} {}\n", command->name, command->summary, "",
                        command->name, command->example);
  }
  return text +
         "\narchitope COMMAND --help lists a command's options; --version prints the version.\n";
}

/// `mpi_executor`, from a library that no other run has to load.
std::shared_ptr<Executor> ranks() {
  if (!has_other_ranks()) return nullptr;
  void* library = dlopen("libarchitope_mpi.so", RTLD_LAZY | RTLD_GLOBAL);
  void* make = library != nullptr ? dlsym(library, "_ZN9architope12mpi_executorEv") : nullptr;
  if (make == nullptr) throw DataError(fmt::format("Cannot use MPI: {}.", dlerror()));
  return reinterpret_cast<decltype(&mpi_executor)>(make)();
}

void run(int argc, char** argv, std::shared_ptr<Executor>& executor) {
  if (argc < 2) throw UsageError("Name a command.\n\n" + overview());
  const std::string word = argv[1];
  if (word == "--help" || word == "-h" || word == "help") return fmt::print("{}", overview());
  if (word == "--version") return fmt::print("architope {}\n", kVersion);
  std::vector<std::string> names;
  for (const Command* command : kCommands) {
    names.emplace_back(command->name);
    if (word != command->name) continue;
    auto invocation = parse_invocation(*command, argc - 1, argv + 1);
    if (!invocation) return;
    // Only searches are shared out. Under a launcher, each rank runs any other command alone.
    if (command == &kCompare || command == &kFit || command == &kRefit) executor = ranks();
    if (!executor || executor->leads()) invocation->context = terminal_context();
    invocation->context.executor = executor;
    return command->run(*invocation);
  }
  throw UsageError(fmt::format(R"(There is no command "{}". {})", word, suggest(word, names)));
}

/// Of the exception that is being handled.
std::string current_message() {
  constexpr const char* kOutOfMemory =
      "Out of memory. Raise the limit, or use fewer rows, columns or --threads.";
  try {
    throw;
  } catch (const DataError& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return kOutOfMemory;
  } catch (const std::exception& error) {
    const auto* torch = dynamic_cast<const c10::Error*>(&error);
    const std::string text = torch != nullptr ? torch->what_without_backtrace() : error.what();
    // LibTorch, LightGBM and TBB say so in words alone.
    const auto says = [&](const char* words) { return text.contains(words); };
    return says("allocate memory") || says("bad_alloc") || says("temporarily unavailable")
               ? kOutOfMemory
               : text;
  }
}

/// For an exception on a library's own thread, which nothing can catch.
[[noreturn]] void end_abruptly() {
  if (!std::current_exception()) std::abort();
  std::fprintf(stderr, "architope: %s\n", current_message().c_str());
  std::_Exit(1);
}

int exit_code(int argc, char** argv) {
  std::shared_ptr<Executor> executor;
  const auto fail = [&](const char* message, int code) {
    std::fprintf(stderr, "architope: %s\n", message);
    if (executor) executor->abandon(code);
    return code;
  };
  try {
    at::set_num_threads(1);
    set_option_style(OptionStyle::flag);
    std::set_terminate(end_abruptly);
    run(argc, argv, executor);
    return std::fflush(stdout) == 0 ? 0 : fail("Cannot write to standard output.", 1);
  } catch (const UsageError& error) {
    return fail(error.what(), 2);
  } catch (...) {
    return fail(current_message().c_str(), 1);
  }
}

/// LLVM's OpenMP runtime, which LibTorch starts, removes its file in /dev/shm only when it stops.
void stop_openmp() {
  constexpr int kHardPause = 2;
  void* pause = dlsym(RTLD_DEFAULT, "omp_pause_resource_all");
  if (pause != nullptr) reinterpret_cast<int (*)(int)>(pause)(kHardPause);
}

}  // namespace
}  // namespace architope::cli

int main(int argc, char** argv) {
  // A file past the size limit is then a failed write, with a message, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  const int code = architope::cli::exit_code(argc, argv);
  std::fflush(nullptr);
  architope::cli::stop_openmp();
  // LibTorch's static destructors would spend 0.1 s on unregistering its operators.
  std::_Exit(code);
}
