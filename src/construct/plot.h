#pragma once

#include "construct/target.h"

namespace architope {

/// An SVG file of the function, the network and their difference, and of any errors by width. Past
/// two dimensions it shows the slice through the cube's centre.
std::string construction_figure(const Target& target, const Construction& built);

}  // namespace architope
