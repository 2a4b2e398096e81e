#include "features/calendar.h"

#include "architope/nn.h"
#include "features/words.h"
#include "nn/tensors.h"

namespace architope {
namespace {

/// Appends floor((x[date] + factor x[clock] + offset) / unit) modulo `period`.
struct CalendarColumns : Module {
  explicit CalendarColumns(State state) : Module("calendar", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor seconds = x.index_select(1, tensor("date")) +
                           x.index_select(1, tensor("clock")) * tensor("factor") + tensor("offset");
    const Tensor count = (seconds / tensor("unit")).floor();
    const Tensor turns = (count / tensor("period")).floor() * tensor("wraps");
    return at::cat({x, count - turns * tensor("period")}, 1);
  }
};

const bool kCalendarRegistered = register_kind<CalendarColumns>("calendar");

}  // namespace

Calendar make_calendar(const std::vector<Input>& inputs) {
  Calendar calendar{inputs};
  std::vector<int> dates, clocks;
  std::vector<double> factors, offsets, units, periods;
  const auto clock = std::ranges::find_if(
      inputs, [](const Input& input) { return input.period == 24 || input.period == kDay; });
  for (int j = 0; j < inputs.size(); ++j) {
    const Input& date = inputs[j];
    if (date.kind != ColumnKind::date) continue;
    const auto derive = [&](const std::string& name, double unit, double period,
                            double offset = 0) {
      calendar.inputs.push_back(
          {{date.name + " (" + name + ")"}, {}, period, {}, 0, period, date.has_missing});
      dates.push_back(j);
      clocks.push_back(j);
      factors.push_back(0);
      offsets.push_back(offset);
      units.push_back(unit);
      periods.push_back(period);
    };
    derive("weekday", kDay, 7, 3 * kDay);  // 1970-01-01 was a Thursday.
    derive("day of year", kDay, kYearInDays);
    if (date.has_time) {
      derive("hour", 3600, 24);
    } else if (clock != inputs.end()) {
      derive("with " + clock->name, 1, 0);
      clocks.back() = static_cast<int>(clock - inputs.begin());
      factors.back() = kDay / clock->period;
      Input& moment = calendar.inputs.back();
      moment.kind = ColumnKind::date;
      moment.refines = j;
      moment.low = date.low;
      moment.high = date.high + kDay;
    }
  }
  const Tensor period = to_tensor(periods);
  calendar.module = dates.empty() ? chain({})
                                  : std::make_shared<CalendarColumns>(State{
                                        .buffers = {{"date", to_indices(dates)},
                                                    {"clock", to_indices(clocks)},
                                                    {"factor", to_tensor(factors)},
                                                    {"offset", to_tensor(offsets)},
                                                    {"unit", to_tensor(units)},
                                                    {"period", period.clamp_min(1)},
                                                    {"wraps", period.gt(0).to(at::kDouble)}}});
  if (const ModulePtr known = known_label_scores(inputs))
    calendar.module = chain({known, calendar.module});
  return calendar;
}

std::vector<int> moments_of(const std::vector<Input>& inputs) {
  return those_where(indices(std::ssize(inputs)), [&](int j) {
    return inputs[j].kind == ColumnKind::date &&
           std::ranges::count(inputs, j, &Input::refines) == 0;
  });
}

}  // namespace architope
