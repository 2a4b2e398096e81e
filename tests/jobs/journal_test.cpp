#include "support/searcher.h"
#include "table/files.h"

namespace architope::test {
namespace {

const std::string kThreeRates = R"({"rate": [0.001, 0.01, 0.1]})";

TEST(Journal, RecordTornAtAnyByteIsDroppedAndWrittenOver) {
  const Folder folder;
  {
    Journal journal(folder / "whole");
    journal.append(1, "first");
    journal.append(2, "other");
  }
  const std::string bytes = read_file(folder / "whole");
  for (std::size_t size = bytes.size() / 2; size < bytes.size(); ++size) {
    std::string flipped = bytes;
    flipped[size] ^= 0x40;
    for (const std::string& damaged : {bytes.substr(0, size), flipped}) {
      const std::string path = folder.save("torn", damaged);
      Journal(path).append(3, "x");
      const Journal journal(path);
      EXPECT_EQ(journal.find(1), "first");
      EXPECT_EQ(journal.find(2), std::nullopt);
      EXPECT_EQ(journal.find(3), "x");
    }
  }
}

TEST(Journal, SecondRunIsTurnedAway) {
  const Folder folder;
  const Journal first(folder / "journal");
  EXPECT_THAT(refusal<DataError>([&] { const Journal second(folder / "journal"); }),
              HasSubstr("Another run"));
}

TEST(Journal, AnotherFileOfItsNameIsLeftAlone) {
  const Folder folder;
  const std::string path = folder.save("m.journal", "x,y\n1,2\n");
  EXPECT_THAT(refusal<DataError>([&] { const Journal journal(path); }), HasSubstr("in the way"));
  EXPECT_EQ(read_file(path), "x,y\n1,2\n");
}

TEST(Journal, JobsAreNotRecalledForAnotherPowerOfTheTarget) {
  const Folder folder;
  Searcher searcher{.journal = folder / "journal"};
  for (const int power : {1, 0}) {
    searcher.search(
        fmt::format(R"({{"power": {}, "features": [{{"kind": "minmax", "columns": ["{}"]}}]}})",
                    power, searcher.data.inputs[0].name));
    EXPECT_GT(searcher.jobs, 0);
  }
}

TEST(Journal, AJobsKeyCoversTheBuffersOfItsStartingModel) {
  const auto key = [](double value) {
    return job_key({.fold = std::make_shared<Fold>(), .start = {constant({value})}});
  };
  EXPECT_EQ(key(1), key(1));
  EXPECT_NE(key(1), key(2));
}

TEST(Journal, SearchCutShortGoesOnToTheSameModel) {
  for (const bool racing : {false, true}) {
    const Folder folder;
    Searcher searcher{.journal = folder / "journal"};
    const SearchResult whole = searcher.search(kThreeRates, racing);
    const int jobs = searcher.jobs;
    std::filesystem::resize_file(searcher.journal, file_size(searcher.journal) / 3);
    const SearchResult resumed = searcher.search(kThreeRates, racing);
    EXPECT_GT(searcher.jobs, 0);
    EXPECT_LT(searcher.jobs, jobs);
    EXPECT_EQ(errors_of(resumed), errors_of(whole));
    EXPECT_EQ(gap(searcher.predictions(resumed), searcher.predictions(whole)), 0);
  }
}

TEST(Journal, JobsAreNotRecalledForOtherDataOrPrecision) {
  const Folder folder;
  Searcher searcher{.journal = folder / "journal"};
  const auto jobs_run = [&] { return searcher.search(kThreeRates), searcher.jobs; };
  EXPECT_EQ(jobs_run(), 10);
  EXPECT_EQ(jobs_run(), 0);
  searcher.machine.hardware.precision = Precision::fp32;
  EXPECT_EQ(jobs_run(), 10);
  searcher.data.y[7] += 1;
  EXPECT_EQ(jobs_run(), 10);
}

}  // namespace
}  // namespace architope::test
