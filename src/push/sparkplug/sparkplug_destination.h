#pragma once

#include "push/mqtt/session.h"

// A Sparkplug B edge node whose metrics are the job's streams.
namespace weir::push {

SettingList sparkplug_settings();
Result<DestinationPlan> plan_sparkplug(const DestinationSettings& settings, MqttAccess access);

}  // namespace weir::push
