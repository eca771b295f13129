rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 3
  files:
  - duration:
      nanoseconds: 3
    message_count: 4
    path: format_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 4
  relative_file_paths:
  - format_1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 3
    topic_metadata:
      name: /bmvos/objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: bmvos_ros/msg/TrackedObjectArray
      type_description_hash: 
        RIHS01_afc3c6650009e7c3d572d3d1c574bdd043070442473f7770dce7cd91f164a4c6
  - message_count: 1
    topic_metadata:
      name: /bmvos/mug/centroid
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PointStamped
      type_description_hash: 
        RIHS01_4c0296af86e01e562e9e0405d138a01537247580076c58ea38d7923ac1045897
  version: 8
