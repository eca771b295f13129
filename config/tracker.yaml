# The node's defaults; docs/ros.md describes them. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    model: ""
    weights: ""
    device: auto
    engine: auto
    precision: auto
    working_size: 480
    image_transport: raw
