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
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return nullptr;
  void* library = dlopen("libarchitope_mpi.so", RTLD_LAZY | RTLD_GLOBAL);
  void* make = library != nullptr ? dlsym(library, "_ZN9architope12mpi_executorEv") : nullptr;
  if (make == nullptr) throw DataError(fmt::format("Cannot use MPI: {}.", dlerror()));
  return reinterpret_cast<decltype(&mpi_executor)>(make)();
}

void run(int argc, char** argv, const std::shared_ptr<Executor>& executor) {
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
    if (!executor || executor->leads()) invocation->context = terminal_context();
    invocation->context.executor = executor;
    // Only searches are shared out; the other ranks would write the same files over again.
    if (executor && !executor->leads() && command != &kCompare && command != &kFit &&
        command != &kRefit)
      return;
    return command->run(*invocation);
  }
  throw UsageError(fmt::format(R"(There is no command "{}". {})", word, suggest(word, names)));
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
    executor = ranks();
    run(argc, argv, executor);
    return std::fflush(stdout) == 0 ? 0 : fail("Cannot write to standard output.", 1);
  } catch (const UsageError& error) {
    return fail(error.what(), 2);
  } catch (const c10::Error& error) {
    return fail(error.what_without_backtrace(), 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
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
