// The module architope._core, which _core.pyi describes. Options and records cross as JSON.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "apply/apply.h"
#include "base/message.h"
#include "fit/fit.h"
#include "model/explain.h"
#include "options/table.h"
#include "report/terminal.h"
#include "work.h"

namespace architope::python {
namespace {

/// Up to this many cells are predicted on the caller's own thread, since starting others would
/// take longer.
constexpr std::int64_t kFewCells = 2000;

using Array = nb::ndarray<nb::numpy, double>;
using Text = std::string;

Array to_array(const Tensor& tensor) {
  auto held = std::make_unique<Tensor>(tensor.to(at::kDouble).contiguous());
  const Tensor& values = *held;
  const nb::capsule owner(held.release(),
                          [](void* own) noexcept { delete static_cast<Tensor*>(own); });
  const std::vector<std::size_t> shape(values.sizes().begin(), values.sizes().end());
  return {values.data_ptr(), shape.size(), shape.data(), owner};
}

ArrowTable table_of(nb::handle frame) {
  const nb::object capsule = frame.attr("__arrow_c_stream__")();
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw nb::python_error();
  return {static_cast<ArrowArrayStream*>(stream), "X"};
}

template <class O>
O options_from(const Text& json) {
  O options;
  apply_options(Json::parse(json), options);
  return options;
}

nb::bytes to_bytes(const Text& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

Text describe_options() {
  constexpr std::array kKinds = {"text", "names", "flag", "whole", "number", "any", "choice"};
  Options usual;
  Json all = Json::array();
  for (const Option& option : option_table(usual)) {
    all.push_back({{"name", option.name},
                   {"kind", kKinds.at(option.field.index())},
                   {"default", option.get()},
                   {"value", option.value},
                   {"help", respelled(option.help)},
                   {"only", option.only}});
  }
  return json_text(all);
}

auto fit_frame(nb::handle frame, const Text& json, nb::handle listener) {
  const ArrowTable table = table_of(frame);
  const auto options = options_from<Options>(json);
  std::vector<Column> held;
  Report report;
  Model model = Work(listener).stoppable([&](const Context& context) {
    return fit_and_look(read_table(table, training_reading(options, context)), options, context,
                        [&](const Fitted& fitted, const Problem& problem) {
                          held = held_out_columns(fitted, problem);
                          report = fit_report(fitted, problem);
                        });
  });
  std::vector<std::tuple<Text, Array, Names>> columns;
  columns.reserve(held.size());
  for (const Column& column : held)
    columns.emplace_back(column.name, to_array(to_tensor(column.values)), column.labels);
  return std::tuple(std::move(model), std::move(columns), std::move(report));
}

auto compare_frame(nb::handle frame, const Text& json, nb::handle listener) {
  const ArrowTable table = table_of(frame);
  const auto options = options_from<Options>(json);
  std::vector<std::pair<Model, Text>> results;
  for (ComparedModel& each : Work(listener).stoppable([&](const Context& context) {
         return compare(read_table(table, training_reading(options, context)), options, context);
       })) {
    results.emplace_back(std::move(each.model), json_text({{"name", each.name},
                                                           {"test", each.test},
                                                           {"train", each.train},
                                                           {"seconds", each.total_seconds},
                                                           {"repeats", each.repeats}}));
  }
  return results;
}

auto refit_frame(const Model& model, nb::handle frame, const Text& json, nb::handle listener) {
  const ArrowTable table = table_of(frame);
  const auto options = options_from<RefitOptions>(json);
  Refit result = Work(listener).stoppable([&](const Context& context) {
    return refit(model, read_table(table, refit_reading(model, options, context)), options,
                 context);
  });
  Json parts = Json::array();
  for (const auto& [name, rows, before, after, replaced, uses] : result.parts)
    parts.push_back({{"part", name},
                     {"rows", rows},
                     {"old_error", before},
                     {"new_error", after},
                     {"replaced", replaced},
                     {"uses", uses}});
  return std::pair(std::move(result.model), json_text(parts));
}

auto evaluate_frame(const Model& model, nb::handle frame, const Text& json, bool paged,
                    nb::handle listener) {
  const ArrowTable table = table_of(frame);
  const auto options = options_from<EvaluateOptions>(json);
  Report report;
  const Json figures = Work(listener).stoppable([&](const Context& context) {
    return evaluate_and_report(model, read_table(table, scored_reading(model, options, context)),
                               options, context, paged ? &report : nullptr);
  });
  return std::pair(json_text(figures), std::move(report));
}

std::map<Text, Tensor> predict_table(const Model& model, const ArrowTable& table,
                                     const PredictOptions& options, const Context& context) {
  std::map<Text, std::vector<Tensor>> blocks;
  TableStream stream(table, model.read_options(reading(options, context)));
  for_each_block(model, stream, context, [&](Table& /*block*/, const Tensor& x) {
    const Prediction prediction = model.predict(x, options.interval, options.threads);
    const Tensor outputs = linked(model, prediction);
    blocks["outputs"].push_back(outputs);
    blocks["part"].push_back(prediction.part);
    for (const auto& [name, own] : {std::pair("lower", prediction.lower),
                                    {"upper", prediction.upper},
                                    {"set", prediction.set}}) {
      if (own.defined()) blocks[name].push_back(own);
    }
    if (options.part_probabilities)
      blocks["chances"].push_back(model.part_probabilities(x, options.threads));
    if (!options.explain) return;
    const Tensor& effects =
        blocks["effects"].emplace_back(by_column(model, model.explain(x, options.threads)));
    blocks["typical"].push_back(model.task->explained(outputs, outputs) - effects.sum(1));
  });
  std::map<Text, Tensor> whole;
  for (const auto& [name, own] : blocks) whole[name] = own.size() == 1 ? own[0] : at::cat(own);
  return whole;
}

auto predict_frame(const Model& model, nb::handle frame, const Text& date_format,
                   const Text& decimal, int threads, double interval, bool explain, bool chances,
                   nb::handle listener) {
  const ArrowTable table = table_of(frame);
  const bool few = !explain && table.rows() * std::ssize(model.schema.inputs) <= kFewCells;
  const PredictOptions options{.date_format = date_format,
                               .decimal = decimal,
                               .threads = few ? 1 : threads,
                               .interval = interval,
                               .explain = explain,
                               .part_probabilities = chances};
  if (interval != 0) check_options(options);
  const auto body = [&](const Context& context) {
    return predict_table(model, table, options, context);
  };
  std::map<Text, Array> arrays;
  for (const auto& [name, values] :
       few ? Work(listener).brief(body) : Work(listener).stoppable(body))
    arrays.emplace(name, to_array(values));
  return arrays;
}

/// One input as the model reads it, with a label as the index of its level.
Array encode_frame(const Model& model, nb::handle frame, int index, nb::handle listener) {
  const ArrowTable table = table_of(frame);
  Model narrow;
  narrow.schema = {.inputs = {model.schema.inputs.at(index)}, .missing = model.schema.missing};
  return to_array(Work(listener).brief([&](const Context& context) {
    std::vector<Tensor> blocks;
    TableStream stream(table, narrow.read_options(reading(PredictOptions{}, context)));
    for_each_block(narrow, stream, context,
                   [&](Table& /*block*/, const Tensor& x) { blocks.push_back(x); });
    return at::cat(blocks);
  }));
}

/// The classes of the errors are in Python, so that naming one does not load LibTorch.
void translate_error(const std::exception_ptr& error, void* /*unused*/) {
  const auto raise = [](const char* kind, const char* text) {
    const nb::object message = nb::bytes(text).attr("decode")("utf-8", "replace");
    PyErr_SetObject(nb::module_::import_("architope._errors").attr(kind).ptr(), message.ptr());
  };
  try {
    std::rethrow_exception(error);
  } catch (const DataError& fault) {
    raise("DataError", fault.what());
  } catch (const UsageError& fault) {
    raise("UsageError", fault.what());
  } catch (const c10::Error& fault) {
    PyErr_SetString(PyExc_RuntimeError, fault.what_without_backtrace());
  }
}

void define(nb::module_& core) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::register_exception_translator(translate_error);
  // A notebook may well hold a model until the process ends.
  nb::set_leak_warnings(false);
  nb::class_<Report>(core, "Report").def("page", render_page, Released());
  nb::class_<Model>(core, "Model")
      .def("__getstate__", [](const Model& model) { return to_bytes(model_to_bytes(model)); })
      .def("__setstate__",
           [](Model* place, const nb::bytes& bytes) {
             new (place) Model(model_from_bytes({bytes.c_str(), bytes.size()}));
           })
      .def("save", save_model, Released())
      .def("export", export_model, Released())
      .def("torchscript",
           [](const Model& model) {
             const Text bytes = [&] {
               const nb::gil_scoped_release released;
               return export_to_bytes(model, ExportFormat::torchscript, 0);
             }();
             return to_bytes(bytes);
           })
      .def("usual_interval", usual_interval)
      .def("further_outputs", [](const Model& model) { return model.task->further_outputs(); })
      .def("inspect", [](const Model& model) { return json_text(inspect(model)); })
      .def("summary", [](const Model& model) { return model_summary(model, true); })
      .def("predict", predict_frame)
      .def("encode", encode_frame)
      .def("evaluate", evaluate_frame)
      .def("refit", refit_frame);
  core.def("load", load_model, Released());
  core.def("fit", fit_frame);
  core.def("compare", compare_frame);
  core.def("options", describe_options);
}

}  // namespace
}  // namespace architope::python

NB_MODULE(_core, core) { architope::python::define(core); }
