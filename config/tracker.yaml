# The node's defaults; docs/ros.md describes them. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    model: ""
    weights: ""
    working_size: 480
    history_frames: 90
    history_mib: 256
    image_geometry: auto
    depth_tolerance_ms: 20
    wait_ms: 100
    target_frame: ""
    frame_prefix: ""
    device: auto
    engine: auto
    precision: auto
    threads: 0
    image_transport: raw
    mask: ""
    mask_image: ""
    mask_names: ""
    camera_timeout_ms: 2000
    autostart: true
