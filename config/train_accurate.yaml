# The shipped `accurate` weights. docs/training.md explains each field.
model: accurate
start_from: fast-2.safetensors
teacher: accurate-1.safetensors  # Only to find look-alikes.
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.25
steps: 2304
reuse: 3
batches: [[256, 3], [224, 4], [320, 2]]
frames: 5
head_learning_rate: 0.0008
seed: 2
settings: {calibration: [1.4, -1.5], find_confidence: 0.9, close_up: 384}
