#include <bit>
#include <random>

#include "table/scratch.h"

namespace architope::table_test {

using Writer = Scratch;

TEST_F(Writer, RandomTablesComeBackExactly) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): it has to repeat.
  std::vector<Column> columns = {
      {{"x"}},
      {{"day", ColumnKind::date}},
      {{"at", ColumnKind::time}},
      {{"say, \"y\"", ColumnKind::category}, {}, {"a,b", "c\"d", "e\nf", "g;h"}}};
  for (int row = 0; row < 500; ++row) {
    const auto any = std::bit_cast<double>(random());
    columns[0].values.push_back(std::isfinite(any) && row % 7 != 0 ? any : NAN);
    columns[1].values.push_back(random() % 4'000'000'000 - 1e9);
    columns[2].values.push_back(random() % 86400);
    columns[3].values.push_back(row % 4);
  }
  for (const auto* name : {"t.csv", "t.parquet"}) {
    TableWriter writer(folder / name);
    writer.write(columns);
    writer.write(columns);
    writer.commit();
    const auto table = read_table(folder / name);
    ASSERT_EQ(table.rows(), 1000);
    for (const auto& column : columns) {
      const auto& back = table.column(column.name);
      EXPECT_EQ(back.kind, column.kind);
      EXPECT_EQ(back.labels, column.labels);
      EXPECT_THAT(std::vector(back.values.begin() + 500, back.values.end()),
                  testing::Pointwise(testing::NanSensitiveDoubleNear(0), column.values));
    }
  }
}

TEST_F(Writer, FormulasAreDefusedAndNumbersAreNot) {
  TableWriter writer(folder / "t.csv");
  writer.write({{{"=id", ColumnKind::category}, {0, 1, 2, 3, NAN}, {"=1+1", "-3", " @A1", "007"}}});
  writer.commit();
  EXPECT_EQ(read_file(folder / "t.csv"), "'=id\n'=1+1\n-3\n' @A1\n007\n\"\"\n");
  EXPECT_EQ(read_table(folder / "t.csv").rows(), 5);
}

TEST_F(Writer, NothingAppearsWithoutCommit) {
  const auto old = save("old");
  for (const auto& path : {old, folder / "t.parquet"}) TableWriter(path).write({{{"x"}, {1}}});
  EXPECT_EQ(read_file(old), "old");
  EXPECT_EQ(files(), 1);
}

TEST_F(Writer, NameOfAnotherFormatIsRefused) {
  EXPECT_THROW(TableWriter(folder / "t.csv.gz"), UsageError);
  EXPECT_EQ(files(), 0);
}

}  // namespace architope::table_test
