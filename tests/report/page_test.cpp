#include "report/page.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace architope {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Models "m0", "m1", ... whose errors are uniform, with the given MAEs.
Report report_with(const std::vector<double>& maes, int rows = 400, int parts = 3) {
  std::mt19937_64 random(rows);
  std::uniform_real_distribution<double> noise(-2, 2);
  Report report{"Title", "price", "Held out at random."};
  for (int i = 0; i < parts; ++i) report.part_names.push_back("p" + std::to_string(i));
  for (int row = 0; row < rows; ++row) {
    report.actual.push_back(10 + noise(random));
    report.part.push_back(row % parts);
  }
  for (const double mae : maes) {
    report.models.push_back({"m" + std::to_string(report.models.size()), report.actual});
    for (double& value : report.models.back().predicted) value += mae * noise(random);
  }
  report.map = {"east", "north", report.actual, report.models[0].predicted};
  report.learning_curves = {{"m0", {1, 2, 3}, {3, 2, 1}}};
  report.trials = {{"m0", "p0", {{"rate", "0.001"}, {"unit", "relu"}, {"batch", "64"}}, 2},
                   {"m0", "p1", {{"rate", "0.1"}, {"unit", "tanh"}, {"batch", "64"}}, 1}};
  report.importance = {{"minor", 0.1}, {"major", 2}};
  return report;
}

std::string verdict_of(const Report& report) {
  const std::string page = render_page(report);
  const std::size_t start = page.find("class='verdict'");
  return page.substr(start, page.find("</p>", start) - start);
}

TEST(Verdict, NamesAClearWinnerAgainstTheBaseline) {
  const std::string sentence = verdict_of(report_with({1, 0.8, 0.5}));
  EXPECT_THAT(sentence, ContainsRegex("m2</b> has an MAE .* for <b>m0</b>, a gain of"));
  EXPECT_THAT(sentence, Not(HasSubstr("noise")));
}

TEST(Verdict, SquaredLossIsJudgedByRmse) {
  Report report = report_with({1, 0.5});
  for (int row = 0; row < 2; ++row) report.models[1].predicted[row] += 30;
  EXPECT_THAT(verdict_of(report), HasSubstr("m1</b> has an MAE"));
  report.squared = true;
  EXPECT_THAT(verdict_of(report), HasSubstr("m0</b> has an RMSE"));
}

TEST(Verdict, BaselineCanWin) {
  EXPECT_THAT(verdict_of(report_with({0.5, 2, 1})), ContainsRegex("m0</b> has .* for <b>m2"));
}

TEST(Verdict, NoiseIsNotReadAsAWin) {
  EXPECT_THAT(verdict_of(report_with({1, 1})), ContainsRegex("No clear winner.*within noise"));
  EXPECT_THAT(verdict_of(report_with({2, 1, 1})), ContainsRegex("lead over .* within noise"));
  EXPECT_THAT(verdict_of(report_with({2, 1}, 5)), HasSubstr("too few rows"));
}

TEST(Verdict, WinMustHoldAcrossSeeds) {
  Report report = report_with({1, 0.5});
  report.models[0].repeats = {1.0, 0.9, 1.1};
  report.models[1].repeats = {0.5, 1.2, 1.0};
  EXPECT_THAT(verdict_of(report), HasSubstr("within noise from seed to seed"));
  EXPECT_THAT(render_page(report), HasSubstr("1.000<small>± 0.1000"));
  report.models[1].repeats = {0.5, 0.45, 0.55};
  EXPECT_THAT(verdict_of(report), Not(HasSubstr("noise")));
}

TEST(Page, SingleModelGetsEverySectionAndNoGains) {
  const std::string page = render_page(report_with({1}));
  for (const std::string heading :
       {"Error", "Parts", "Map of the parts", "Predicted against actual", "Residuals", "Importance",
        "Learning curves", "The search"}) {
    EXPECT_THAT(page, HasSubstr("<h2>" + heading + "</h2>"));
  }
  EXPECT_THAT(page, HasSubstr("<b>m0</b> predicts price"));
  EXPECT_THAT(page, Not(HasSubstr(" gain ")));
}

TEST(Page, SectionsWithNothingToShowAreLeftOut) {
  EXPECT_THAT(render_page({}), Not(HasSubstr("<section")));
}

TEST(Page, SearchPlotsOnlyTheSettingsThatVary) {
  const std::string page = render_page(report_with({1}));
  EXPECT_THAT(page, ContainsRegex(">rate<.*>0.01<.*>unit<.*>tanh<"));
  EXPECT_THAT(page, Not(HasSubstr("batch")));
}

TEST(Page, ImportanceListsTheLargestFirst) {
  EXPECT_THAT(render_page(report_with({1})), ContainsRegex("major.*minor"));
}

TEST(Page, NeedsNoNetworkOrScriptAndIsTheSameEveryTime) {
  const Report report = report_with({1, 0.5}, 4000);
  const std::string page = render_page(report);
  EXPECT_THAT(page, Not(ContainsRegex("http|<script|src=|href=|url\\(")));
  EXPECT_TRUE(page == render_page(report));
}

TEST(Page, EveryTextOfTheUsersIsEscaped) {
  const std::string text = "<q>'&{}";
  for (const auto& maes : {std::vector{1.0}, std::vector{2.0, 1.0}}) {
    Report report = report_with(maes, 400, 40);
    report.title = report.target = report.method = report.part_names[0] = text;
    report.map->x_label = report.map->y_label = report.learning_curves[0].name = text;
    report.importance[0].first = text;
    report.actual[0] = NAN;
    for (ReportedModel& model : report.models) model.name = text;
    report.trials = {{text, text, {{text, text}}, 1}, {text, "", {{text, "b"}}, 2}};
    EXPECT_THAT(render_page(report), Not(ContainsRegex("<q|'&\\{")));
  }
}

TEST(Page, ValuesThatAreNotFiniteAreCountedAndHarmless) {
  Report report = report_with({1, 0.5, 1});
  report.actual[0] = report.map->x[1] = report.importance[0].second = report.trials[0].error = NAN;
  report.models[1].predicted[2] = report.learning_curves[0].y[1] = INFINITY;
  report.models[2].predicted.assign(report.actual.size(), NAN);
  report.part[3] = -1;
  const std::string page = render_page(report);
  EXPECT_THAT(page, Not(ContainsRegex("nan|inf")));
  EXPECT_THAT(page, ContainsRegex("m1</b> has an MAE.*m1: 2 rows left out.*1 that diverged"));
}

TEST(Page, StaysSmallWithManyRowsAndAThousandParts) {
  const std::string page = render_page(report_with({1, 0.5}, 100'000, 1000));
  EXPECT_LT(page.size(), 400'000U);
  EXPECT_THAT(page, HasSubstr("the other 985 parts"));
}

TEST(Page, PredictionsOfTheWrongLengthAreRefused) {
  Report report = report_with({1});
  report.models[0].predicted.pop_back();
  EXPECT_THROW(render_page(report), std::invalid_argument);
}

}  // namespace
}  // namespace architope
