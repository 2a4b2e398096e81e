#include "ensemble/pooling.h"

namespace architope {
namespace {

/// Cuts `members` across their widest axis until the pieces are small, and numbers those.
void number_clusters(const Tensor& points, std::span<int> members,
                     std::vector<std::int64_t>& cluster_of, std::int64_t& clusters) {
  if (members.size() < 2 * kPooledRows) {
    for (const int member : members) cluster_of[member] = clusters;
    ++clusters;
    return;
  }
  const auto x = points.accessor<float, 2>();
  int widest = 0;
  double widest_spread = 0;
  for (int axis = 0; axis < x.size(1); ++axis) {
    double sum = 0, squares = 0;
    for (const int member : members) {
      const double offset = x[member][axis] - x[members[0]][axis];
      sum += offset;
      squares += offset * offset;
    }
    const double spread = squares - sum * sum / static_cast<double>(members.size());
    if (spread > widest_spread) std::tie(widest, widest_spread) = std::pair(axis, spread);
  }
  const auto position = [&](int member) { return x[member][widest]; };
  std::ranges::stable_sort(members, {}, position);
  // At the widest gap in the middle half, so that rows which lie together stay together.
  const std::size_t margin = std::max<std::size_t>(kPooledRows, members.size() / 4);
  const auto gap = [&](std::size_t at) {
    return position(members[at]) - position(members[at - 1]);
  };
  std::size_t cut = members.size() / 2;
  for (std::size_t at = margin; at + margin <= members.size(); ++at) {
    if (gap(at) > gap(cut)) cut = at;
  }
  number_clusters(points, members.first(cut), cluster_of, clusters);
  number_clusters(points, members.subspan(cut), cluster_of, clusters);
}

}  // namespace

Cloud pooled(const Cloud& cloud) {
  std::vector<int> members = indices(cloud.points.size(0));
  std::vector<std::int64_t> cluster_of(members.size());
  std::int64_t clusters = 0;
  number_clusters(cloud.points, members, cluster_of, clusters);
  const Tensor owners = to_tensor(cluster_of),
               both = at::cat({cloud.points, cloud.values.unsqueeze(1)}, 1);
  const Tensor means =
      at::zeros({clusters, both.size(1)}, both.options()).index_add_(0, owners, both) /
      at::bincount(owners).unsqueeze(1);
  return {means.slice(1, 0, -1).contiguous(), means.select(1, -1).contiguous()};
}

}  // namespace architope
