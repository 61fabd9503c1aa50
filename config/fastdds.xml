<?xml version="1.0" encoding="UTF-8"?>
<!--
Fast DDS's default shared-memory segment is smaller than one 640x480 picture, so best-effort cameras
lose frames. The segment is the publisher's: set this for the camera drivers, and for bag playback.

  export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/fastdds.xml   # Humble and Jazzy
  export FASTDDS_DEFAULT_PROFILES_FILE=/path/to/fastdds.xml    # Kilted and later

It adds no network transport. ROS keeps its own, and with it what ROS_LOCALHOST_ONLY and
ROS_AUTOMATIC_DISCOVERY_RANGE confine. Of two shared-memory transports, the one listed here sends.
-->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>this_host</transport_id>
      <type>SHM</type>
      <!-- 32 MB: two 5-megapixel frames, or a third of a second of three VGA cameras. -->
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>this_host</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
