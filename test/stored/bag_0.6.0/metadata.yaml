rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 13724422504
  files:
  - duration:
      nanoseconds: 13724422504
    message_count: 43
    path: bag_0.6.0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799097850504131818
  message_count: 43
  relative_file_paths:
  - bag_0.6.0.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1799097850504131818
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 8
    topic_metadata:
      name: /camera/image/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  - message_count: 8
    topic_metadata:
      name: /depth/image/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  - message_count: 8
    topic_metadata:
      name: /camera/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 8
    topic_metadata:
      name: /bmvos/objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: bmvos_ros/msg/TrackedObjectArray
      type_description_hash: 
        RIHS01_2063cdfaf277b1bc3463e45075957a30abf04e1572cfb014a98521fac29ad4bd
  - message_count: 2
    topic_metadata:
      name: /bmvos/prompts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: bmvos_ros/msg/Prompt
      type_description_hash: 
        RIHS01_546e7117f2c322657a4295bf427a05977dd4162d8c92205bd0fd1285f03df759
  - message_count: 1
    topic_metadata:
      name: /bmvos/keypoint_prompts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: bmvos_ros/msg/KeypointPrompt
      type_description_hash: 
        RIHS01_325ee588f3dc7fb52ad8486d13175a5ba72cf0d3ff099792d25415050609f644
  - message_count: 1
    topic_metadata:
      name: /bmvos/settings
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 7
    topic_metadata:
      name: /bmvos/mug/keypoints
      offered_qos_profiles: ''
      serialization_format: cdr
      type: bmvos_ros/msg/KeypointArray
      type_description_hash: 
        RIHS01_0423f4b3c70c39bc24650df9ca88f96a2051ed39c04cd2316274f2d9bb6a142c
  version: 8
