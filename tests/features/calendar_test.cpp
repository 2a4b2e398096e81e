#include "features/calendar.h"

#include <chrono>

#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

TEST(Calendar, AgreesWithTheGregorianCalendarOverTwoCenturies) {
  namespace chrono = std::chrono;
  Input date{{"when", ColumnKind::date}};
  date.has_time = true;
  const Calendar calendar = make_calendar({{{"size"}}, date});
  ASSERT_EQ(calendar.inputs.size(), 5);
  EXPECT_EQ(calendar.inputs[2].name, "when (weekday)");
  for (int count = -25'000; count < 47'000; count += 97) {
    const chrono::sys_days day{chrono::days(count)};
    const chrono::sys_days new_year = chrono::year_month_day(day).year() / 1 / 1;
    const int hour = std::abs(count) % 24;
    const Tensor x = to_tensor<double>({5, count * 86400.0 + hour * 3600 + 3599}).unsqueeze(0);
    const auto derived = to_vector<double>(calendar.module->forward(x));
    ASSERT_EQ(derived[2], chrono::weekday(day).iso_encoding() - 1) << count;
    // A year of fixed length strays from the leap years' by little more than a day.
    ASSERT_LT(std::abs(std::remainder(derived[3] - (day - new_year).count(), 365.2425)), 1.5);
    ASSERT_EQ(derived[4], hour) << count;
  }
}

TEST(Calendar, JoinsADateAndASeparateHour) {
  const Calendar calendar = make_calendar({{{"day", ColumnKind::date}}, {{"hr"}, {}, 24}});
  EXPECT_EQ(calendar.inputs.back().name, "day (with hr)");
  const Tensor derived =
      calendar.module->forward(to_tensor<double>({864'000, 5, NAN, 5}).view({2, 2}));
  EXPECT_EQ(derived[0][-1].item<double>(), 864'000 + 5 * 3600);
  EXPECT_TRUE(derived[1].slice(0, 2).isnan().all().item<bool>());
}

TEST(Calendar, AddsNothingWithoutADate) {
  const Tensor x = uniform({3, 1}, 1, 0);
  EXPECT_EQ(gap(make_calendar({{{"hr"}, {}, 24}}).module->forward(x), x), 0);
}

}  // namespace
}  // namespace architope::test
