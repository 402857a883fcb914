#pragma once

#include "push/mqtt/session.h"

// What the plain MQTT destination and the clouds' profiles are made of.
namespace weir::push {

struct Publishing {
  int qos = 1;
  bool retain = false;
  // If set, gives what follows the topic of each message, from the message's id.
  std::function<std::string(const std::string& message_id)> topic_suffix;
  // If set, refuses a topic that the service would hang up on.
  Status (*check_topic)(std::string_view) = nullptr;
  // The likely cause, if the service hangs up on a message.
  std::string_view hang_up_advice;
};

// `keep_alive`, `max_message_rate` and `max_byte_rate`, with a service's defaults.
SettingList mqtt_link_settings(std::optional<std::string_view> message_rate = {},
                               std::optional<std::string_view> byte_rate = {});
MqttAccess read_mqtt_access(const Settings& connection, link::MqttOptions options);

// What the clouds have in common: the above with `port` and TLS, and MQTT 3.1.1.
SettingList cloud_link_settings(std::optional<std::string_view> message_rate,
                                std::optional<std::string_view> byte_rate);
Result<MqttAccess> read_cloud_access(const DestinationSettings& settings, std::string host,
                                     std::string client_id);
Setting token_lifetime_setting();

Result<Topic> read_topic(const DestinationSettings& settings, std::string_view key,
                         std::string_view text);

// Leaves the size of messages to the caller.
DestinationPlan plan_publisher(const DestinationSettings& settings, MqttAccess access, Topic topic,
                               Publishing publishing);

}  // namespace weir::push
