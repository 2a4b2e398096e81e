#include "architope/construct.h"

#include "base/random.h"
#include "nn/tensors.h"
#include "support/support.h"
#include "table/files.h"

namespace architope::test {
namespace {

using ConstructPoint = std::span<const double>;

/// A function of the cube with the Lipschitz constant of `options`. Every other one is a field of
/// cones, whose slope is that constant almost everywhere; the rest are sums of waves and creases.
Function lipschitz_function(const ConstructOptions& options, int seed) {
  Random random(seed);
  const double side = options.to - options.from, level = 100 * random.normal();
  std::vector<std::vector<double>> anchors(1 + random.below(6), std::vector<double>(options.dim));
  for (auto& anchor : anchors) {
    for (double& coordinate : anchor) coordinate = random.uniform(0, side);
  }
  const double frequency = random.uniform(2, 30) / side;
  return [=, from = options.from, rho = options.lipschitz](ConstructPoint x) {
    double nearest = INFINITY, waves = 0;
    for (const auto& anchor : anchors) {
      double square = 0;
      for (std::size_t i = 0; i < x.size(); ++i) square += std::pow(x[i] - from - anchor[i], 2);
      nearest = std::min(nearest, std::sqrt(square));
      waves += std::abs(std::sin(frequency * std::sqrt(square))) / frequency / anchors.size();
    }
    return level + rho * (seed % 2 == 0 ? nearest : waves);
  };
}

/// A cube near 0 or far from it, on which the function can rise by up to `most` epsilons.
ConstructOptions random_cube(int seed, int dim, double most) {
  Random random(seed + 1000);
  ConstructOptions options{.lipschitz = std::pow(10, random.uniform(-2, 3)), .dim = dim};
  const double side = std::pow(10, random.uniform(-2, 2));
  options.from = side * std::array{0.0, -0.5, -3e4, 1e9}[seed / 2 % 4];
  options.to = options.from + side;
  options.epsilon = options.lipschitz * side / random.uniform(0.5, most);
  return options;
}

/// |model - g| at points of the test's own.
Tensor construction_errors(const Model& model, const Function& g, const Tensor& x) {
  const auto cells = to_vector<double>(x);
  std::vector<double> wanted;
  for (std::size_t i = 0; i < cells.size(); i += x.size(1)) {
    wanted.push_back(g(std::span(cells).subspan(i, x.size(1))));
  }
  return (model.predict(x).values.select(1, 0) - to_tensor(wanted)).abs();
}

Tensor points_in(const ConstructOptions& options, int count) {
  const Tensor share = uniform({count, options.dim}, 0.5, 77).to(at::kDouble) + 0.5;
  return (options.from + share * (options.to - options.from)).clamp(options.from, options.to);
}

Tensor thresholds_of(const Construction& built) {
  return built.model.network->fallback()->named_buffers()["thresholds"];
}

/// The worst error at random points, and at the first and last float64 of every step.
double worst_step_error(const Construction& built, const Function& g,
                        const ConstructOptions& options) {
  const Tensor starts = thresholds_of(built), from = at::full_like(starts, options.from);
  const Tensor x = at::cat({points_in(options, 2000), starts, at::nextafter(starts, from),
                            at::full({1, 1}, options.to, at::kDouble)});
  return construction_errors(built.model, g, x).max().item<double>();
}

TEST(ConstructStep, NeverPassesTheBoundOnRandomLipschitzFunctions) {
  for (int seed = 0; seed < 16; ++seed) {
    ConstructOptions options = random_cube(seed, 1, 400);
    const Function g = lipschitz_function(options, seed);
    const Construction even = construct_step(g, options);
    options.adaptive = true;
    const Construction adaptive = construct_step(g, options);
    EXPECT_EQ(even.units,
              std::ceil(options.lipschitz * (options.to - options.from) / options.epsilon));
    EXPECT_LE(adaptive.units, even.units);
    for (const Construction& built : {even, adaptive}) {
      EXPECT_EQ(built.bound, options.epsilon);
      EXPECT_LE(worst_step_error(built, g, options), options.epsilon) << seed;
      EXPECT_NEAR(built.error, worst_step_error(built, g, options), 0.1 * options.epsilon) << seed;
    }
  }
}

TEST(ConstructStep, IsTheNetworkOfTheLecture) {
  const Function g = [](ConstructPoint x) { return std::sin(2 * x[0]); };
  const Construction built = construct_step(g, {.lipschitz = 2.5, .epsilon = 0.3});
  ASSERT_EQ(built.units, 9);
  const Tensor b = at::arange(9, at::kDouble).unsqueeze(1) * (0.3 / 2.5);
  EXPECT_EQ(gap(thresholds_of(built), b), 0);
  EXPECT_EQ(construction_errors(built.model, g, b).max().item<double>(), 0);
}

TEST(ConstructStep, RoundingDoesNotTipALinePastTheBound) {
  for (const double from : {0.0, 0.3, -7e5, 1e13}) {
    const ConstructOptions options{.lipschitz = 1.1, .epsilon = 0.1, .from = from, .to = from + 1};
    const Function g = [](ConstructPoint x) { return 1.1 * x[0]; };
    const Construction built = construct_step(g, options);
    EXPECT_EQ(built.units, 11);
    EXPECT_LE(worst_step_error(built, g, options), 0.1) << from;
  }
}

TEST(ConstructStep, AdaptiveSpendsNoUnitsOnFlatStretches) {
  const Function ramp = [](ConstructPoint x) { return std::clamp(x[0], 0.0, 1.0); };
  for (const double to : {1.0, 50.0}) {
    const ConstructOptions options{.lipschitz = 1, .epsilon = 0.05, .to = to, .adaptive = true};
    EXPECT_EQ(construct_step(ramp, options).units, 11) << to;
  }
  EXPECT_EQ(construct("step", {.function = "3", .lipschitz = 0, .epsilon = 0.1}).units, 1);
}

TEST(ConstructBoxes, NeverPassesTheBoundOnRandomLipschitzFunctions) {
  for (int seed = 0; seed < 24; ++seed) {
    ConstructOptions options = random_cube(seed, 1 + seed % 3, 20);
    options.constants = seed >= 15;
    const Function g = lipschitz_function(options, seed);
    const Construction built = construct_boxes(g, options);
    const auto error =
        construction_errors(built.model, g, points_in(options, 4000)).mean().item<double>();
    EXPECT_EQ(built.bound, options.epsilon);
    EXPECT_LE(error, options.epsilon) << seed;
    EXPECT_NEAR(built.error, error, 0.1 * error) << seed;
  }
}

TEST(ConstructBoxes, WorstFunctionComesCloseToTheBound) {
  for (int dim = 1; dim <= 3; ++dim) {
    // The distance to the nearest centre of 5 cells an axis, at the least epsilon that gives 5.
    const Function g = [](ConstructPoint x) {
      double square = 0;
      for (const double v : x) square += std::pow(std::remainder(v - 0.1, 0.2), 2);
      return std::sqrt(square);
    };
    const double epsilon = 0.2001 * std::sqrt(dim / 12.0) / 0.9;
    const Construction built = construct_boxes(g, {.lipschitz = 1, .epsilon = epsilon, .dim = dim});
    EXPECT_EQ(built.units, 4 * 5 * dim + std::pow(5, dim));
    EXPECT_GT(built.error, 0.75 * epsilon);
    EXPECT_LT(built.error, epsilon);
  }
}

TEST(ConstructBoxes, DiffersFromItsArchitopeOfConstantsOnlyOnTheRamps) {
  ConstructOptions options{
      .function = "sin(3*x1) + x2", .lipschitz = 3.2, .epsilon = 0.2, .dim = 2};
  const Model soft = construct("boxes", options).model;
  options.constants = true;
  const Construction hard = construct("boxes", options);
  ASSERT_EQ(hard.units, 64);
  EXPECT_EQ(hard.model.network->partition()->rule(1), "0 <= x1 < 0.125 and 0.125 <= x2 < 0.25");
  const Tensor x = points_in(options, 20'000);
  const Tensor difference = (soft.predict(x).values - hard.model.predict(x).values).abs();
  EXPECT_GT(difference.mean().item<double>(), 0);
  EXPECT_LT(difference.mean().item<double>(), 0.05 * options.epsilon);
  const Tensor edges = at::arange(9, at::kDouble) / 8, corners = at::cartesian_prod({edges, edges});
  EXPECT_LT(gap(soft.predict(corners).values, hard.model.predict(corners).values), 1e-12);
}

TEST(ConstructShallow, ConvergesUnlessTheActivationIsAPolynomial) {
  const Function g = [](ConstructPoint x) { return std::sin(6 * (x[0] - 1e6)); };
  for (const std::string name : {"exp", "sigmoid", "tanh", "silu", "relu", "square"}) {
    const ConstructOptions options{.activation = name, .from = 1e6, .to = 1e6 + 1};
    const Construction built = construct_shallow(g, options);
    const auto& errors = built.error_by_width;
    EXPECT_FALSE(built.bound);
    EXPECT_NEAR(construction_errors(built.model, g, points_in(options, 3000)).max().item<double>(),
                built.error, 0.2 * built.error);
    if (name == "square") {
      EXPECT_GT(errors.at(64), 0.5);
      EXPECT_NEAR(errors.at(64), errors.at(4), 1e-6);
    } else {
      EXPECT_LT(errors.at(16), errors.at(4) / 5) << name;
      EXPECT_LT(errors.at(64), std::min(1e-3, errors.at(16) / 5)) << name;
    }
  }
}

TEST(ConstructShallow, ConvergesInThreeDimensions) {
  const ConstructOptions options{.function = "sin(2*x1) * x2 + x3^2", .dim = 3, .width = 150};
  const Construction built = construct("shallow", options);
  EXPECT_EQ(built.units, 150);
  EXPECT_LT(built.error, built.error_by_width.at(16) / 30);
}

TEST(Construct, RefusesWithTheFigure) {
  const auto reason = [](const char* kind, const char* function, ConstructOptions options) {
    options.function = function;
    return refusal<UsageError>([&] { construct(kind, options); });
  };
  const ConstructOptions unit{.lipschitz = 1, .epsilon = 0.1};
  EXPECT_THAT(reason("step", "2.5*x", unit), HasSubstr("slope of 2.5 "));
  EXPECT_THAT(reason("step", "(x > 0.3) / 100", unit), HasSubstr("between x = 0.29"));
  EXPECT_THAT(reason("boxes", "x1 + x2", {.lipschitz = 1.41, .epsilon = 0.1, .dim = 2}),
              HasSubstr("--lipschitz 1.42 or more"));
  EXPECT_THAT(reason("step", "x", {.lipschitz = 1, .epsilon = 1e-7}),
              HasSubstr("10000000 steps, and the limit is 1000000"));
  EXPECT_THAT(reason("boxes", "x1", {.lipschitz = 1.8, .epsilon = 1.0001e-3, .dim = 3}),
              HasSubstr("1000000000 cells (1000 on each axis), and the limit is 4000000"));
  EXPECT_THAT(reason("boxes", "x", {.lipschitz = 1, .epsilon = 1e-5, .constants = true}),
              HasSubstr("limit with --constants is 5000"));
  EXPECT_THAT(reason("step", "x", {.lipschitz = 1, .epsilon = 0.1, .from = 1e15, .to = 1e15 + 9}),
              HasSubstr("Rounding to float64"));
  EXPECT_THAT(reason("shallow", "x", {.width = 1025}), HasSubstr("from 1 to 1024"));
  EXPECT_THAT(reason("shallow", "sqrt(x - 0.5)", {}), HasSubstr("undefined at x = 0"));
  EXPECT_THAT(reason("shallow", "x + y", {}), HasSubstr(R"("y")"));
  EXPECT_THAT(reason("shallow", "0,5 * x", {}), HasSubstr("comma"));
  EXPECT_THAT(reason("shallow", "x", {.from = 1}), HasSubstr("must be above --from"));
  EXPECT_THAT(reason("step", "x", {.epsilon = 0.1}), HasSubstr("with --lipschitz"));
  EXPECT_THAT(reason("step", "x", {.lipschitz = 1}), HasSubstr("with --epsilon"));
  EXPECT_THAT(reason("steps", "x", unit), HasSubstr(R"(Did you mean "step"?)"));
}

TEST(Construct, ModelsAreSavedPlottedAndExported) {
  const Folder folder;
  for (const std::string kind : {"step", "boxes", "constants", "shallow"}) {
    const ConstructOptions options{.out = folder / (kind + ".architope"),
                                   .function = kind == "step" ? "sin(pi*x)" : "x1 * x2",
                                   .plot = folder / (kind + ".svg"),
                                   .lipschitz = 3.2,
                                   .epsilon = 0.1,
                                   .dim = kind == "step" ? 1 : 2,
                                   .constants = kind == "constants"};
    const Construction built = construct(options.constants ? "boxes" : kind, options);
    const Model opened = load_model(options.out);
    const Tensor x = points_in(options, 100);
    EXPECT_EQ(gap(opened.predict(x).values, built.model.predict(x).values), 0);
    EXPECT_EQ(inspect(opened)["construction"]["units"], built.units);
    EXPECT_THAT(read_file(options.plot), HasSubstr("Network"));
    // Each export checks its trace against the model on other rows.
    for (const char* ending : {".pt", ".onnx"}) {
      EXPECT_NO_THROW(export_model(opened, folder / (kind + ending))) << kind;
    }
  }
}

TEST(Construct, CommandPrintsItsFiguresAndWritesAModelThatPredicts) {
  const Folder folder;
  const std::string model = folder / "line.architope";
  const Finished made = shell(
      "architope construct step --function -x1 --from -1 --lipschitz 2 --epsilon 0.5 "
      "--json --out " +
      model);
  ASSERT_EQ(made.code, 0) << made.err;
  const Json figures = Json::parse(made.out);
  EXPECT_EQ(figures["units"], 8);
  EXPECT_EQ(figures["bound"], 0.5);
  EXPECT_NEAR(figures["error"], 0.25, 1e-9);
  EXPECT_THAT(read_file(folder / "line.svg"), HasSubstr("<svg"));
  EXPECT_EQ(shell("architope predict " + model + " " + folder.save("x.csv", "x1\n0.6\n")).out,
            "prediction,part\n-0.5,all\n");
}

}  // namespace
}  // namespace architope::test
