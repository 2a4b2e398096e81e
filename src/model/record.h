#pragma once

#include "architope/model.h"

namespace architope {

/// The record and the name of the task, as the file and `inspect` give them.
Json card_of(const Model& model);

/// Sets the model's record and task.
void read_card(const Json& card, Model& model);

void to_json(Json& json, const Record::Member& member);

}  // namespace architope
