#include "support/searcher.h"

#include <set>

namespace architope::test {
namespace {

const std::string kWideSpace = R"({"rate": [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 3],
                                   "height": [1, 2, 8, 16, 33], "epochs": [48, 64]})";

TEST(Search, WinnerHasTheLowestErrorAndHasLearnt) {
  Searcher searcher;
  const SearchResult result = searcher.search(R"({"rate": [1e-6, 1e-4, 0.05]})");
  EXPECT_EQ(result.trials[result.winner].candidate.settings["rate"], 0.05);
  EXPECT_EQ(result.trials[result.winner].error, std::ranges::min(errors_of(result)));
  EXPECT_LT((searcher.predictions(result) - searcher.data.y).abs().mean().item<double>(), 0.15);
}

TEST(Search, SingleCandidateNeedsNoFolds) {
  Searcher searcher;
  EXPECT_EQ(searcher.search("{}").trials.at(0).status, "unopposed");
  EXPECT_EQ(searcher.jobs, 1);
}

TEST(Search, CandidatesThatDifferInEpochsShareARunAndLoseNothing) {
  Searcher searcher;
  const auto error_at = [&](const SearchResult& result, int epochs) {
    return std::ranges::find_if(result.trials,
                                [&](const GridResult& trial) {
                                  return trial.epochs == epochs &&
                                         trial.candidate.settings["rate"] == 0.01;
                                })
        ->error;
  };
  const SearchResult shared = searcher.search(R"({"epochs": [5, 11, 20]})");
  EXPECT_EQ(searcher.jobs, 3 + 1);
  EXPECT_EQ(error_at(shared, 11),
            error_at(searcher.search(R"({"epochs": 11, "rate": [0.01, 1]})"), 11));
  EXPECT_NE(error_at(shared, 11), error_at(shared, 20));
}

TEST(Search, FallingRatesShareNoRun) {
  Searcher searcher;
  searcher.search(R"({"epochs": [5, 11, 20], "schedule": "linear"})");
  EXPECT_EQ(searcher.jobs, 3 * 3 + 1);
}

TEST(Search, DivergedTrialIsRecordedAndLoses) {
  for (const bool racing : {false, true}) {
    const SearchResult result =
        Searcher().search(R"({"rate": [1e30, 1e-5], "activation": "relu", "loss": "mse"})", racing);
    EXPECT_EQ(result.trials[result.winner].candidate.settings["rate"], 1e-5);
    EXPECT_EQ(result.trials[1 - result.winner].status, "diverged");
    EXPECT_EQ(result.trials[1 - result.winner].error, INFINITY);
  }
}

TEST(Search, AllDivergingIsAnErrorThatNamesTheRemedy) {
  EXPECT_THAT(refusal<DataError>([] {
                Searcher().search(R"({"rate": [1e30, 1e29], "activation": "relu", "loss": "mse"})");
              }),
              HasSubstr("Lower the rates"));
}

TEST(Search, ThreadCountChangesNothing) {
  const std::string space = R"({"rate": [0.001, 0.01, 0.1], "height": [8, 32, 40], "depth": 2,
                                "dropout": [0, 0.1], "epochs": 16})";
  for (const bool racing : {false, true}) {
    Searcher searcher;
    const SearchResult one = searcher.search(space, racing);
    searcher.machine.threads = 2;
    const SearchResult two = searcher.search(space, racing);
    EXPECT_EQ(errors_of(one), errors_of(two));
    EXPECT_EQ(gap(searcher.predictions(one), searcher.predictions(two)), 0);
  }
}

TEST(Racing, FindsAsGoodAWinnerInAFractionOfTheEpochs) {
  Searcher searcher;
  const SearchResult all = searcher.search(kWideSpace), raced = searcher.search(kWideSpace, true);
  int all_epochs = 0, raced_epochs = 0;
  for (std::size_t i = 0; i < all.trials.size(); ++i) {
    const GridResult& trial = raced.trials[i];
    all_epochs += all.trials[i].epochs * all.trials[i].folds;
    raced_epochs += trial.epochs * trial.folds;
    // A finalist paused on its way, and must end where it would have.
    if (trial.status == "complete") {
      EXPECT_EQ(trial.error, all.trials[i].error);
    }
  }
  EXPECT_LT(raced_epochs, all_epochs / 5);
  EXPECT_EQ(raced.trials[raced.winner].status, "complete");
  EXPECT_LE(raced.trials[raced.winner].error, 1.02 * all.trials[all.winner].error);
}

TEST(Candidates, AreDistinctAndAtMostTheGrid) {
  const Json space = {{"rate", {0.1, 0.2, 0.2}}, {"height", {1, 2, 3}}};
  std::set<Json> distinct;
  for (const Candidate& candidate : sample_candidates(space, "", {}, 50, 1)) {
    EXPECT_TRUE(distinct.insert(candidate).second);
  }
  EXPECT_EQ(distinct.size(), 6);
  EXPECT_EQ(sample_candidates(space, "", {}, 4, 1).size(), 4);
}

}  // namespace
}  // namespace architope::test
