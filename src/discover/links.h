#pragma once

#include "features/dataset.h"

namespace architope {

/// Two nearby rows, as positions in a list of rows.
struct Link {
  int first = 0, second = 0;
  double weight = 1;
};

/// Links each of `rows` to its nearest in `columns`. A link's weight falls towards 0 where `model`
/// bends sharply between its ends, as a network does where the target jumps.
std::vector<Link> smooth_links(Module& model, const Dataset& data, const Rows& rows,
                               const std::vector<int>& columns, int threads);

/// Groups of well-linked points, by the Louvain method: for each point, a label from 0. A higher
/// `resolution` gives smaller groups.
std::vector<int> communities(int points, std::vector<Link> links, double resolution);

/// Renumbers labels from 0 in the order of their first use, and returns how many there are.
int renumber(std::vector<int>& labels);

}  // namespace architope
