#include "report/plot.h"

#include <gmock/gmock.h>

#include <cmath>

#include "report/axis.h"
#include "report/markup.h"
#include "report/thinning.h"

namespace architope::report_detail {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.ticks.size());
  for (const Tick& tick : axis.ticks) labels.push_back(tick.label);
  return labels;
}

TEST(Axis, TicksAreRoundNumbers) {
  EXPECT_THAT(labels_of(linear_axis({-0.13, 0.31}, 0)),
              ElementsAre("−0.1", "0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(labels_of(linear_axis({1e5, 5e5}, 0)),
              ElementsAre("100k", "200k", "300k", "400k", "500k"));
  EXPECT_THAT(labels_of(logarithmic_axis({0.009, 11}, 0)), ElementsAre("0.01", "0.1", "1", "10"));
}

TEST(Axis, TicksDifferAtEveryScale) {
  for (const Range range : {Range{}, Range{3, 3}, Range{1e-9, 2e-9}, Range{1e12, 1e12 + 5},
                            Range{1e-140, 1e140}, Range{1, 1 + 1e-15}, Range{1, 1 + 1e-15 * 5}}) {
    for (const Axis& axis : {linear_axis(range, 0.04), logarithmic_axis(range, 0.04)}) {
      const auto labels = labels_of(axis);
      EXPECT_GE(labels.size(), 2U) << range.low;
      EXPECT_LE(labels.size(), 10U) << range.low;
      EXPECT_EQ(std::ranges::adjacent_find(labels), labels.end()) << range.low;
    }
  }
}

TEST(Markup, ShorteningNeverSplitsACharacter) {
  EXPECT_EQ(shortened("°°°°°", 3), "°°…");
  EXPECT_EQ(shortened("°°°", 3), "°°°");
}

TEST(Thinning, SpikesSurviveInLinesAndSamples) {
  std::vector<Point> points(100'000);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {i / 1000.0, 0};
  points[54'321].y = 9;
  for (const auto& kept : {visible_vertices(points), sample_points(points, 100)}) {
    EXPECT_LE(kept.size(), 400U);
    EXPECT_EQ(std::ranges::max(kept, {}, &Point::y).y, 9);
  }
}

TEST(Figure, PanelsStandSideBySideInOneFile) {
  const std::vector<Plot> panels{{"first", "x", "y", {{"a", {0, 1}, {0, 1}}}}, {"second"}};
  const std::string svg = svg_figure(panels);
  EXPECT_THAT(svg, testing::StartsWith("<svg xmlns='http://www.w3.org/2000/svg'"));
  EXPECT_THAT(svg, ContainsRegex("translate\\(0\\).*>first<.*translate\\(380\\).*>second<"));
}

TEST(Figure, LineBreaksAtAValueThatCannotBeDrawn) {
  Plot plot{"", "", "", {{"", {1, 2, 3, 4, 5}, {1, 2, 0, 2, 1}}}};
  const char* const two_strokes = "h0L[0-9. ]+M[0-9. ]+h0L";
  EXPECT_THAT(svg_figure({&plot, 1}), Not(ContainsRegex(two_strokes)));
  plot.log_y = true;
  EXPECT_THAT(svg_figure({&plot, 1}), ContainsRegex(two_strokes));
}

TEST(Figure, EmptyAndNonFiniteDataAreHarmless) {
  const std::vector<double> wild{NAN, INFINITY, -1e308, 1e308, 0, 0};
  std::vector<Plot> plots{{}, {"", "", "", {{}, {"", wild, wild}, {"", wild, {1}}}}};
  plots.push_back(plots[1]);
  plots[2].style = Plot::Style::points;
  plots[2].log_x = plots[2].log_y = true;
  const std::vector<Heatmap> maps{{}, {.x_low = NAN, .columns = 4, .values = wild}, {.columns = 2}};
  EXPECT_THAT(svg_figure(plots) + svg_figure(maps), Not(ContainsRegex("nan|inf")));
}

TEST(Figure, HeatmapRunsFromDarkAtTheBottomToLightAtTheTop) {
  const Heatmap map{.columns = 2, .values = {0, 0, NAN, 1}};
  const std::string svg = svg_figure({&map, 1});
  EXPECT_THAT(svg, HasSubstr("scale(154.00000 -110.00000)"));
  EXPECT_THAT(svg,
              ContainsRegex("'#4[0-9a-f]+' d='M0 0H2v1H0'/><path fill='#f[0-9a-f]+' d='M1 1H2"));
}

}  // namespace
}  // namespace architope::report_detail
