#include "export/onnx_graph.h"
#include "nn/tensors.h"

namespace architope {
namespace {

/// Pieces of text, and for each the row that it came from.
struct Pieces {
  std::string texts, rows;
};

Pieces split_at_mark(const Pieces& whole, std::string_view mark, OnnxGraph& g) {
  const std::string grid = g.op("StringSplit", {whole.texts});
  add_attribute(g.last(), "delimiter", onnx::AttributeProto::STRING).set_s(std::string(mark));
  g.last().add_output(grid + " counts");
  const std::string places = g.op("NonZero", {g.op("Not", {g.op("Equal", {grid, g.text("")})})});
  return {g.op("GatherND", {grid, g.op("Transpose", {places})}),
          g.op("Gather", {whole.rows, g.op("Gather", {places, g.scalar(0, at::kLong)})})};
}

}  // namespace

std::string word_scores(const Words& words, const std::string& texts, OnnxGraph& g) {
  const std::string count = g.op("Shape", {texts}), one = g.ints({1}), zero = g.ints({0});
  const std::string padded_count = g.op("Add", {count, one});
  // One more row of one word keeps every list from being empty, which some operators refuse.
  Pieces pieces{g.op("Concat", {texts, g.text("x")}, {{"axis", 0}}),
                g.op("Range", {g.scalar(0, at::kLong), g.op("Squeeze", {padded_count}),
                               g.scalar(1, at::kLong)})};
  for (const std::string_view mark : kWordMarks) pieces = split_at_mark(pieces, mark, g);
  const std::string terms =
      g.look_up(pieces.texts,
                std::map<std::string, std::int64_t>(words.spellings.begin(), words.spellings.end()),
                std::int64_t{0});

  const auto previous = [&](const std::string& list) {
    return g.op("Slice", {g.op("Concat", {g.ints({-1}), list}, {{"axis", 0}}), zero, g.ints({-1})});
  };
  const std::string follows =
      g.cast(g.op("Equal", {previous(pieces.rows), pieces.rows}), at::kLong);
  const std::string before = g.op("Mul", {previous(terms), follows});
  const std::string pairs =
      g.look_up(g.op("Add", {g.op("Mul", {before, g.ints({Words::kPairFactor})}), terms}),
                std::map<std::int64_t, std::int64_t>(words.pairs.begin(), words.pairs.end()),
                std::int64_t{0});

  const auto weights_of = [&](const std::string& list) {
    return g.cast(g.op("Gather", {g.constant(words.weights), list}), at::kDouble);
  };
  const std::string each = g.op("Add", {weights_of(terms), weights_of(pairs)});
  const std::string places =
      g.op("Expand", {g.op("Unsqueeze", {pieces.rows, one}), g.op("Shape", {each})});
  const std::string zeros = g.op(
      "Expand", {g.scalar(0, at::kDouble),
                 g.op("Concat", {padded_count, g.ints({words.weights.size(1)})}, {{"axis", 0}})});
  const std::string padded = g.op("ScatterElements", {zeros, places, each});
  add_attribute(g.last(), "reduction", onnx::AttributeProto::STRING).set_s("add");
  const std::string sums = g.op("Slice", {padded, zero, count});
  const std::string square = g.op(
      "Add", {g.op("Slice", {sums, zero, one, one}), g.scalar(Words::kLeastSquare, at::kDouble)});
  const std::string scores =
      g.op("Div", {g.op("Slice", {sums, one, g.ints({INT64_MAX}), one}), g.op("Sqrt", {square})});
  return g.op("Where", {g.op("Unsqueeze", {g.op("Equal", {texts, g.text("")}), one}),
                        g.scalar(NAN, at::kDouble), scores});
}

}  // namespace architope
