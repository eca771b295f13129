# The shipped `accurate` weights. docs/training.md explains each field.
model: accurate
start_from: fast-0.2.0.safetensors
new_parts: [presence]
teacher: fast-0.2.0.safetensors  # Only to find look-alikes.
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.2
steps: 2880
reuse: 3
batches: [[256, 3], [224, 4], [320, 2]]
frames: 5
head_learning_rate: 0.0012
